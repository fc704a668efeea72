"""A kind, compiled: its generated code, and the plain data needed to feed it and read its results.

The cache stores a Program, so a warm run loads neither pint nor the rest of the compiler.
"""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from importlib.util import MAGIC_NUMBER
from itertools import compress
from typing import Any, Literal, NamedTuple

from attrs import define

from vdesign.base import cache
from vdesign.base.names import key
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import NAMED
from vdesign.runtime.values import Words

# One line of one design while it is worked out: the inputs given, the design's other lines, its
# context, then a place for each rule's value.
Scope = list[Any]
PENDING = ...
FILENAME = "<rules>"
# A hidden input that holds a design's entries or, for an entry, its design and fellow entries.
CONTEXT = "#context"
EVERY_ENTRY = "entry"  # in the context, beside the entries of each kind
# The fields that rules read of another design, besides its inputs, stats and rules.
NAME, LINES, KIND, COUNT = "#name", "#lines", "kind", "count"

Sort = Literal[
    "number", "whole", "rate", "text", "damage", "rof", "flag", "choice", "lines", "list", "design",
    "counts", "entries", "data",
]  # fmt: skip
WORDED = ("text", "damage", "rof")  # the sorts whose values are Words
# The names that a `for` line may have. docs/sheets.md explains each.
PURPOSES = (
    "play", "design", "headline", "boxes", "hiding zero", "catalog", "tech level",
    "chart start", "chart fade", "chart end", "guessing", "editors",
)  # fmt: skip


class Measure(NamedTuple):
    symbol: str
    dimension: str  # "a length"
    factors: Mapping[str, float]  # each spelling of each unit of this dimension
    meanings: Mapping[str, str]  # the dimension of every known spelling, for messages


class Choice(NamedTuple):
    names: tuple[str, ...]
    indexes: Mapping[str, int]  # by the key of a name or synonym
    off: Mapping[int, str]  # rows that may not be chosen, and why
    patched: Mapping[int, str]  # rows that a patch adds, and their origin
    described: Mapping[str, int]  # by the key of a row's `about`, for hints
    only_by_name: frozenset[int] = frozenset()  # rows that `any` does not pick

    @property
    def available(self) -> list[str]:
        return [name for index, name in enumerate(self.names) if index not in self.off]


class Form(NamedTuple):
    """The type of an input or a stat, as code outside the compiler sees it."""

    sort: Sort
    measure: Measure | None = None
    choice: Choice | None = None
    kinds: tuple[str, ...] = ()  # of designs or entries; for counts, the input naming the design

    @property
    def unit(self) -> str:
        return self.measure.symbol if self.measure else ""


class Input(NamedTuple):
    name: str
    synonyms: tuple[str, ...]
    form: Form
    slot: int  # where a scope holds the value given
    value: Key  # the definition of its value: as given, or else its default
    applies: Key | None = None  # the definition of whether it applies, unless it always does
    about: str = ""
    default: str | None = ""  # as the rules write it; None if the input is required
    optional: bool = True  # whether `none` may be written for it
    bounds: tuple[float | None, float | None] = (None, None)  # the least and the most, if constant
    ignored: bool = False
    origin: str = ""
    # The other figures by which it may be given, each with its names: `24 in` for a barrel.
    conversions: tuple[tuple[tuple[str, ...], Form], ...] = ()
    advice: Mapping[str, str] | None = None  # by the key of a value that the rules lack


class Stat(NamedTuple):
    name: str
    label: str
    form: Form
    value: Key
    order: Key | None  # the definition of the number by which its Words are ordered
    hidden: bool
    origin: str
    synonyms: tuple[str, ...] = ()
    scale: str = ""  # `score` if it is compared by difference; `penalty` if also never above 0
    rounded: Key | None = None  # the definition of its number on sheets, if it is `shown` specially
    about: str = ""  # how it is worked out, where no rule says so


class Check(NamedTuple):
    """A requirement or warning. `fails`, `message` and `hint` name definitions."""

    code: str
    severity: Literal["error", "warning"]
    fails: Key
    message: Key
    hint: Key | None
    at: str | None  # the input to blame
    item: int | None  # the row of a list input to blame
    origin: str
    spoils: bool = False  # If it fails, the input is no use to later checks.


class NoteRule(NamedTuple):
    id: str
    per_line: bool


class Purpose(NamedTuple):
    """A `for` line of the rules."""

    name: str  # one of PURPOSES
    names: tuple[str, ...]  # of stats, notes and inputs
    when: Key | None  # the definition of whether it applies, unless it always does


class Outcome(NamedTuple):
    """One line's results, each in the order that the program lists them."""

    sound: bool  # no check fails
    stats: tuple[Any, ...]
    shown: tuple[Any, ...]  # for the stats that are not hidden, what a sheet prints
    estimates: tuple[bool, ...]  # and whether it is an estimate
    notes: tuple[Words | None, ...]
    hidden_estimates: tuple[bool, ...]  # for the other stats, whether each is an estimate


@define(eq=False, slots=False)
class Program:
    kind: str
    about: str
    inputs: tuple[Input, ...]
    stats: tuple[Stat, ...]
    notes: tuple[NoteRule, ...]
    purposes: tuple[Purpose, ...]
    path: str  # the kind's name or, for an entry's, `loadout.weapon`
    model: str  # the kind that it is `like`, at the end of any chain, or else itself
    # The program of another game has none of the rest: Python works out its outcomes.
    off_inputs: Mapping[str, str] = {}
    columns: tuple[tuple[str, bool], ...] = ()  # a stat, and whether it is left out when empty
    checks: tuple[Check, ...] = ()
    outputs: tuple[Key, ...] = ()  # every definition that an Outcome needs
    labels: Mapping[str, tuple[str, str]] = {}  # for each generated function, a name and an origin
    functions: Mapping[Key, str] = {}  # the generated function of each definition
    slots: Mapping[Key, int] = {}  # where a scope holds each remembered definition
    sources: Mapping[str, str] = {}  # the Python text of each generated function, and of `run`
    constants: Mapping[str, object] = {}
    rules: Mapping[str, Key] = {}  # the definitions of the rules that other designs may read
    entries: tuple[Program, ...] = ()
    subtotals: str | None = None  # the input by which entries are grouped
    advice: Mapping[str, Mapping[str, str]] = {}  # under `kind` and `input`, by the key of a word

    @property
    def has_rules(self) -> bool:
        """Whether its figures have formulas, to search, override or look up."""
        return bool(self.sources)

    @cached_property
    def namespace(self) -> dict[str, Any]:
        """Most designs call few of the functions, so each is compiled when it is first called."""

        def first_call(name: str, *arguments: object) -> Any:
            if isinstance(namespace[name], partial):
                exec(compile(self.sources[name], FILENAME, "exec"), namespace)
            return namespace[name](*arguments)

        namespace: dict[str, Any] = {name: partial(first_call, name) for name in self.sources}
        namespace |= {f"p_{name}": function for name, function in NAMED.items()}
        namespace |= self.constants
        namespace["functions"] = namespace
        return namespace

    @cached_property
    def run(self) -> Callable[[Scope], tuple[Any, ...]]:
        """All that an Outcome holds, by the fastest route."""
        text = self.sources["run"]
        code = cache.cached(
            lambda: marshal.dumps(compile(text, FILENAME, "exec")), MAGIC_NUMBER.hex(), text
        )
        exec(marshal.loads(code), self.namespace)
        run: Callable[[Scope], tuple[Any, ...]] = self.namespace["run"]
        return run

    @cached_property
    def blank(self) -> Scope:
        return [None] * (len(self.inputs) + 2) + [PENDING] * len(self.slots)

    @cached_property
    def context(self) -> Input:
        """Where a scope holds the context, as an input that no design can give."""
        slot, value = len(self.inputs) + 1, Key("input", CONTEXT)
        return Input(CONTEXT, (), Form("entries"), slot, value, ignored=True)

    @cached_property
    def input_named(self) -> dict[str, Input]:
        """By the key of a name or synonym."""
        synonyms = {key(synonym): each for each in self.inputs for synonym in each.synonyms}
        return synonyms | {key(each.name): each for each in self.inputs}

    @cached_property
    def stat_named(self) -> dict[str, Stat]:
        """By the key of a name, label or synonym."""
        labels = {key(word): stat for stat in self.stats for word in stat.synonyms}
        labels |= {key(stat.label): stat for stat in self.stats}
        shadowed = labels.keys() & self.input_named.keys()
        names = {key(stat.name): stat for stat in self.stats}
        return {label: stat for label, stat in labels.items() if label not in shadowed} | names

    @cached_property
    def lines(self) -> Input | None:
        """The input that gives a design one line for each of its values."""
        return next((each for each in self.inputs if each.form.sort == "lines"), None)

    @cached_property
    def places(self) -> dict[str, int]:
        """Where an Outcome holds each stat."""
        return {stat.name: place for place, stat in enumerate(self.stats)}

    @cached_property
    def visible(self) -> list[Stat]:
        return [stat for stat in self.stats if not stat.hidden]

    @cached_property
    def shown_places(self) -> dict[str, int]:
        """The place of each visible stat in an Outcome's `shown`."""
        return {stat.name: place for place, stat in enumerate(self.visible)}

    @cached_property
    def visible_first(self) -> list[Stat]:
        return sorted(self.stats, key=lambda stat: stat.hidden)

    @cached_property
    def references(self) -> list[Input]:
        return [each for each in self.inputs if each.form.sort == "design"]

    @cached_property
    def numbers(self) -> Callable[[Sequence[Any]], Iterable[Any]]:
        """Picks the numbers from an Outcome's stats."""
        numeric = [stat.form.sort in ("number", "whole", "rate") for stat in self.stats]
        return lambda stats: compress(stats, numeric)

    def evaluate(self, definition: Key, scope: Scope, *arguments: object) -> Any:
        if (slot := self.slots.get(definition)) is not None and scope[slot] is not PENDING:
            return scope[slot]
        return self.namespace[self.functions[definition]](scope, *arguments)
