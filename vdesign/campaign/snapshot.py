"""Snapshots of all that a design's sheet says, at the precision printed, and how two differ.

A snapshot is taken from the design's data and never from a layout, so no print style affects it.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import Factory, define, field

from vdesign.base.figures import exact, precise, rounded, with_unit
from vdesign.base.names import key
from vdesign.base.tables import EMPTY, ESTIMATE, OVERRIDDEN
from vdesign.design.results import SUMMARY, Design, public
from vdesign.design.settings import DESCRIPTION, GM_ONLY, IMAGE, TAGS
from vdesign.runtime.program import Program
from vdesign.runtime.values import Prose, Quantity, Words

ROUNDS = "ammo"
NOTE = "note "  # before the id of a note, among the stats
BLANK = "{}"
_NUMBERS = int, float


class Datum(NamedTuple):
    """A number, or words. The numbers within words are kept apart, each leaving a `BLANK`."""

    value: int | float | str
    unit: str = ""
    mark: str = ""  # a key of `tables.MARKS`
    numbers: tuple[Datum, ...] = ()

    def text(self, bare: bool = False) -> str:
        if isinstance(self.value, str):
            text = self.value
            for number in self.numbers:
                text = text.replace(BLANK, number.text(), 1)
        else:
            text = with_unit(precise(self.value), "" if bare and self.unit != "$" else self.unit)
        return text + self.mark


Data = dict[str, Datum]


class Caption(NamedTuple):
    label: str
    bare: bool  # whether its figures are printed without their unit


@define
class Snapshot:
    kind: str
    inputs: Data = Factory(dict)  # the inputs that the design gives
    defaults: Data = Factory(dict)  # the inputs that it leaves to the rules
    stats: Data = Factory(dict)  # the stats and notes that all its rounds share
    rounds: dict[str, Data] = Factory(dict)  # each round's own stats and notes
    parts: dict[str, Snapshot] = Factory(dict)  # the designs that it names, and its entries
    rulebook: str = field(default="", eq=False)  # In a lock, for `diff` to find causes by.
    headings: Mapping[str, Caption] = field(factory=dict, init=False, eq=False)

    def figure(self, name: str, ammo: str | None = None) -> Datum | None:
        return self.rounds.get(ammo or "", {}).get(name) or self.stats.get(name)

    def setting(self, name: str) -> Datum | None:
        return self.inputs.get(name) or self.defaults.get(name)

    def observe(self, change: Change) -> object:
        """The values that a change is about, to compare with those of another snapshot."""
        owner, _, rest = change.stat.partition(".")
        if rest and owner in self.parts:
            return self.parts[owner].observe(change._replace(stat=rest))
        rounds = [change.ammo] if change.ammo else sorted(self.rounds)
        figures = [self.figure(change.stat, ammo) for ammo in rounds or [""]]
        return rounds, figures if any(figures) else self.setting(change.stat)

    @property
    def names(self) -> dict[str, None]:
        """The names of the stats and notes, in the order of the rules."""
        found = dict.fromkeys(name for each in (self.stats, *self.rounds.values()) for name in each)
        return {name: None for name in self.headings if name in found} | found


class Change(NamedTuple):
    stat: str
    ammo: str | None  # the round, unless all of them change alike
    old: str
    new: str
    causes: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return f"{self.stat} ({self.ammo})" if self.ammo else self.stat


def snapshot_of(design: Design, held: Container[Design] = ()) -> Snapshot:
    """`held` are the designs that earlier entries have named, which need no second snapshot."""
    snapshot = Snapshot(design.kind)
    shape = _shape(design.program)
    given = set(map(key, design.settings))
    for name, value in design.inputs.items():
        section = snapshot.inputs if key(name) in given else snapshot.defaults
        section[name] = _from_json(value, shape.input_units.get(name, ""), "", 6)
    # These are named one by one, so that a game master's secret notes can never come in.
    common = {
        DESCRIPTION: design.description,
        TAGS: sorted(design.tags),
        GM_ONLY: design.gm_only,
        IMAGE: design.picture and f"{design.picture.path} ({design.picture.checksum:08x})",
    }
    snapshot.inputs |= {name: _from_json(value) for name, value in common.items() if value}
    for of, ammo, target, _ in design.targets:
        name = f"near {of.name} for {ammo}" if ammo else f"near {of.name}"
        snapshot.inputs[name] = _from_json(public(of.form, target), of.form.unit)
    snapshot.headings = shape.headings
    snapshot.stats, *others = lines = list(_lines(design))
    for other in others:
        snapshot.stats = {n: each for n, each in snapshot.stats.items() if other.get(n) == each}
    snapshot.rounds = {
        ammo: {name: each for name, each in line.items() if name not in snapshot.stats}
        for ammo, line in zip(design.rounds, lines, strict=False)
    }
    named = design.references.items()
    snapshot.parts = {name: snapshot_of(part) for name, part in named if part not in held}
    if design.entries:
        earlier: set[Design] = set()
        for number, entry in enumerate(design.entries, 1):
            snapshot.parts[f"{entry.kind} {number}"] = snapshot_of(entry, earlier)
            earlier.update(entry.references.values())
    return snapshot


def _lines(design: Design) -> Iterator[Data]:
    """The stats and notes of each line."""
    shape, summary = _shape(design.program), design.program.places.get(SUMMARY)
    for outcome, overrides in zip(design.outcomes, design.overridden, strict=True):
        line: Data = {}
        figures = zip(shape.visible, outcome.shown, outcome.estimates, strict=True)
        for (name, unit, is_data), value, estimate in figures:
            if value is not None and is_data:
                line |= _data(name, value, ESTIMATE if estimate else "")
            elif value is not None:
                line[name] = datum_of(value, unit, ESTIMATE if estimate else "")
        for stat, _, value, *_ in overrides:  # Hidden stats count too, as other rules read them.
            found = line.get(stat.name) or datum_of(value, stat.form.unit)
            line[stat.name] = found._replace(mark=OVERRIDDEN)
        notes = zip(shape.notes, outcome.notes, strict=True)
        line |= {name: datum_of(words) for name, words in notes if words}
        if summary is not None and (words := design.outcomes[0].stats[summary]):
            line[SUMMARY] = datum_of(words)
        yield line


def _data(name: str, value: Any, mark: str) -> Data:
    """A stat whose value is as JSON has it. A table gives one figure for each row."""
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        return {f"{name} {number}": _from_json(row) for number, row in enumerate(value, 1)}
    return {name: _from_json(value, mark=mark)}


@lru_cache(maxsize=4096, typed=True)
def datum_of(value: Any, unit: str = "", mark: str = "", digits: int = 3) -> Datum:
    if isinstance(value, _NUMBERS):
        return Datum(rounded(value, digits), unit, mark)
    if isinstance(value, Quantity):
        return Datum(rounded(value.number, digits), "" if value.bare else value.unit, mark)
    numbers: list[Datum] = []
    return Datum(_blanked(value, numbers), "", mark, tuple(numbers))


def _blanked(words: Words, numbers: list[Datum]) -> str:
    """Some text with a `BLANK` for each quantity, which is added to `numbers`."""
    if isinstance(words, Prose):
        parts = [each if type(each) is str else _blanked(each, numbers) for each in words.parts]
        return words.separator.join(parts)
    if isinstance(words, Quantity):
        numbers.append(datum_of(words))
        return BLANK
    return str(words)


def _from_json(value: Any, unit: str = "", mark: str = "", digits: int = 3) -> Datum:
    """The datum for a value as JSON has it."""
    is_plain = type(value) in (str, int, float)
    return datum_of(value if is_plain else _words(value, digits), unit, mark, digits)


def _words(value: Any, digits: int) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return exact(rounded(value, digits))
        case list():
            return ", ".join(_words(each, digits) for each in value) or "none"
        case dict():
            pairs = (f"{k} {_words(v, digits)}" for k, v in value.items() if v is not None)
            return f"({'; '.join(pairs)})"
    return str(value)


class _Shape(NamedTuple):
    """All that a snapshot takes from a program."""

    input_units: dict[str, str]
    visible: list[tuple[str, str, bool]]  # each stat's name and unit, and whether it is JSON data
    notes: list[str]
    headings: dict[str, Caption]


@lru_cache(maxsize=256)
def _shape(program: Program) -> _Shape:
    labels, columns = {stat.name: stat.label for stat in program.visible}, dict(program.columns)
    return _Shape(
        {each.name: each.form.unit for each in program.inputs},
        [(stat.name, stat.form.unit, stat.form.sort == "data") for stat in program.visible],
        [NOTE + note.id for note in program.notes],
        {name: Caption(labels[name], name in columns) for name in columns | labels},
    )


def looks_the_same(old: Design, new: Design) -> bool:
    """Whether one draft's builds under two rulebooks surely have equal snapshots.

    Most patches leave most designs alone, and this is much cheaper than two snapshots.
    """
    return (
        old.outcomes == new.outcomes
        and _shape(old.program) == _shape(new.program)
        and not (old.targets or old.references or new.references or old.entries)
        and old.inputs == new.inputs
    )


def changes(old: Snapshot, new: Snapshot) -> list[Change]:
    """The stats, inputs and parts that differ or, if none does, the notes and the summary."""
    if old == new:
        return []
    found = []
    if old.kind != new.kind:
        found.append(Change("kind", None, old.kind, new.kind))
    if old.rounds.keys() != new.rounds.keys():
        was, now = (", ".join(sorted(side.rounds)) or EMPTY for side in (old, new))
        found.append(Change(ROUNDS, None, was, now))
    names = new.names | old.names
    unequal = {name for _, name, _ in _figures(old) ^ _figures(new)}
    differing = [name for name in names if name in unequal]
    found += (c for name in differing if not is_prose(name) for c in _stat_changes(old, new, name))
    told = {each.stat for each in found}
    found += (each for each in _setting_changes(old, new, names) if each.stat not in told)
    for name in sorted(new.parts.keys() & old.parts.keys()):
        if old.setting(name) == new.setting(name):
            inner = changes(old.parts[name], new.parts[name])
            found += (each._replace(stat=f"{name}.{each.stat}") for each in inner)
    for name in sorted(new.parts.keys() ^ old.parts.keys()):
        if not (old.setting(name) or new.setting(name)):  # An entry has come or gone.
            was, now = (
                side.parts[name].kind if name in side.parts else EMPTY for side in (old, new)
            )
            found.append(Change(name, None, was, now))
    prose = filter(is_prose, differing)
    return found or [each for name in prose for each in _stat_changes(old, new, name)]


def _figures(snapshot: Snapshot) -> set[tuple[str, str, Datum]]:
    lines = {"": snapshot.stats, **snapshot.rounds}
    return {(ammo, name, datum) for ammo, line in lines.items() for name, datum in line.items()}


def is_prose(name: str) -> bool:
    return name == SUMMARY or name.startswith(NOTE)


def _stat_changes(old: Snapshot, new: Snapshot, name: str) -> Iterator[Change]:
    # With no round in common, only the figures that belong to none can be compared.
    rounds: list[str | None] = [ammo for ammo in sorted(new.rounds) if ammo in old.rounds] or [None]
    pairs = {ammo: (old.figure(name, ammo), new.figure(name, ammo)) for ammo in rounds}
    if len(set(pairs.values())) == 1:
        pairs = {None: pairs[rounds[0]]}
    heading = new.headings.get(name) or old.headings.get(name)
    for ammo, (was, now) in pairs.items():
        if was != now:
            bare = bool(heading and heading.bare) and not (was and now and was.unit != now.unit)
            yield Change(name, ammo, _text(was, bare), _text(now, bare))


def _setting_changes(old: Snapshot, new: Snapshot, stats: Container[str]) -> Iterator[Change]:
    """A default counts only if both sides' rules have that input, and no stat shows it."""
    if (old.inputs, old.defaults) == (new.inputs, new.defaults):
        return
    for name in {**new.inputs, **old.inputs, **new.defaults}:
        was, now = old.setting(name), new.setting(name)
        is_given = name in old.inputs or name in new.inputs
        if was != now and (is_given or (was and now and name not in stats)):
            yield Change(name, None, _text(was), _text(now))


def _text(found: Datum | None, bare: bool = False) -> str:
    return found.text(bare) if found else EMPTY
