"""Find the header of a grid, and gather its rows into one record for each design."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from attrs import Factory, define

from vdesign.base.diagnostics import Diagnostic, error_at
from vdesign.base.names import excerpt, key, title_key
from vdesign.design.binding import Kind
from vdesign.design.reading import find_row
from vdesign.design.settings import COMMON, GM_NOTES
from vdesign.importing.grids import Grid, Snippet
from vdesign.importing.wording import kind_words
from vdesign.sheet.sheet import SECRET
from vdesign.syntax.values import PER_MINUTE

# The columns of vdesign's own exports that are neither inputs nor stats.
NAME, KIND, AMMO, SUMMARY, NOTES = "name", "kind", "ammo", "summary", "notes"
RULES, ESTIMATES, OVERRIDES = "rules", "estimates", "overrides"
TL = "tl"
CLASS = "sort of weapon"  # No heading has this key: it is given to a column by what it holds.
_ALIASES = dict.fromkeys(("weapon", "weaponname", "design", "item", "model", "designation"), NAME)
_ALIASES |= dict.fromkeys((key(SECRET), "gmnote", "secret", "secrets"), key(GM_NOTES))
_UNIT_LAST = re.compile(r"(.+?)[ ,]*[(\[](?:in )?(.+)[)\]]|(.+?)(?:[ ,_]+in)?[ ,_]+(\S+)")
_BLANK = re.compile(r"\?*|n/?a", re.IGNORECASE)
_DASH = re.compile("[-–—−]+")
_DITTO = re.compile(r"""["”″〃]?|''|ditto|[-–—]+""", re.IGNORECASE)
_WITH = re.compile(r"(?:[-–—+>•(.…]+|w/|with\b|firing\b)?\s*(.*?)\)?", re.IGNORECASE)
_FIGURE = re.compile(r"([-+−–$ ]*)([0-9][0-9.,]*)(\s*(?:[^\W\d]|[$*†/·~\"]|\.$)*)")
_POINTS = re.compile(r"(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_TOTAL = re.compile(r"\b(?:(?:grand |sub[- ]?)?totals?|sum|averages?)\b:?", re.IGNORECASE)
_ROLL = re.compile(r"[0-9]d\b")
_MEASURE = re.compile(r"(?<![0-9])(\.)[0-9]|[0-9][ -]?([^\W\d]+)")
_CAPTION = re.compile(r"^[*†]|:|(?<!s)s$", re.IGNORECASE)  # `* with a 9 lb tripod`, `9mm pistols`
_FIRES = re.compile(r"w/|with\b|firing\b", re.IGNORECASE)  # `Plasma` alone may be a subheading.
_TL = re.compile(r"\b(?:TL|tech level) ?([0-9]+)\b(?! ?[-–+/] ?[0-9])", re.IGNORECASE)
_SWAPPED = str.maketrans(".,", ",.")


class Label(NamedTuple):
    text: str
    key: str  # of the name, less any unit
    unit: str = ""


class Labelled(NamedTuple):
    heading: Label
    entry: Snippet


@define
class Record:
    """A design as its source gives it: a row, and those of its further rounds."""

    name: Snippet
    rows: list[list[Labelled]]
    problems: list[Diagnostic] = Factory(list)
    dashes: list[Labelled] = Factory(list)  # the cells of its first row that hold only a dash
    is_export: bool = False  # whether vdesign printed it
    is_aside: bool = False  # whether it seems a subheading, a footnote or a sum, and no weapon

    def get(self, heading: str) -> Snippet | None:
        return next((each.entry for each in self.rows[0] if each.heading.key == heading), None)


class Glossary:
    """The headings, units and rounds of some kinds."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.inputs = {name for kind in kinds for name in kind.input_named}
        self.stats = {name for kind in kinds for name in kind.stat_named}
        self.stats |= {key(stat.label) for kind in kinds for stat in kind.stats}
        self.kinds = {word for kind in kinds if kind.has_rules for word in kind_words(kind)}
        self._known = {NAME, KIND, SUMMARY, NOTES, RULES, ESTIMATES, *map(key, COMMON)}
        self._known |= self.inputs | self.stats
        forms = [each.form for kind in kinds for each in kind.inputs]
        forms += (each.form for kind in kinds for each in kind.stats)
        self._units = {unit for form in forms if form.measure for unit in form.measure.factors}
        self._units |= {PER_MINUTE, "m", "kg", "g", "lb"}
        lines = [kind.program.lines for kind in kinds if kind.program.lines]
        self._rounds = [each.form.choice for each in lines if each.form.choice]
        self._ammo = {key(name) for each in lines for name in (each.name, *each.synonyms)}

    def heading(self, text: str) -> Label:
        plain = unicodedata.normalize("NFKC", text).replace("⁄", "/").strip(":*#")
        name, unit = key(plain), ""
        if name not in self._known and (split := _UNIT_LAST.fullmatch(plain[:100])):
            first, last = filter(None, split.groups())
            if self.is_unit(last):
                name, unit = key(first), last
            elif key(last + first) in self._known:  # `Weight (loaded)`
                name = key(last + first)
        return Label(text, _ALIASES.get(name, name), unit)

    def is_unit(self, text: str) -> bool:
        return text.lower().strip("().[]") in self._units

    def score(self, cells: Iterable[str]) -> int:
        """How many headings a row has, or 0 if it is no header."""
        texts = [text for text in cells if text]
        if any(_POINTS.fullmatch(text) for text in texts):
            return 0
        known = {self.heading(text).key for text in texts} & self._known
        return len(known) if len(known) > 1 or (known == {NAME} and len(texts) == 1) else 0

    def has_measure(self, name: str) -> bool:
        """As `20mm Gatling` and `.45 revolver` have."""
        return any(point or self.is_unit(unit) for point, unit in _MEASURE.findall(name))

    def is_ammo(self, heading: Label) -> bool:
        return heading.key in self._ammo

    def round_named(self, text: str) -> str | None:
        """The round that a row such as `w/ APDS` is for."""
        name = _WITH.fullmatch(text[:100])
        found = name and any(find_row(c, name[1], self._ammo) is not None for c in self._rounds)
        return name[1] if name and found else None


def prose_record(line: Snippet, glossary: Glossary) -> Record:
    """`Name: words`, `"Name" words`, or words alone, which are then the name too."""
    name, words = line, line
    named = re.fullmatch(r'["“](.+?)["”][\s,:–—-]*(.+)|([^:,]+): (.+)', line.text)
    if named:
        title, rest = filter(None, named.groups())
        if named[1] or key(title.split()[-1]) not in glossary.inputs | glossary.stats:
            name, words = line._replace(text=title), line._replace(text=rest)
    return Record(name, [[Labelled(Label("", SUMMARY), words)]], is_aside=line.text.endswith(":"))


def table_records(grid: Grid, glossary: Glossary) -> list[Record]:
    records: list[Record] = []
    for headings, rows in _tables(_upright(grid, glossary), glossary):
        keys = {each.key for each in headings}
        notation = _Notation(headings, rows, glossary)
        table = [_record(headings, row, notation) for row in rows]
        is_list = not any(each.name.text and each.rows[0] for each in table)
        previous, shared = None, list[Labelled]()
        for row, record in zip(rows, table, strict=True):
            record.is_export = {SUMMARY, RULES} <= keys
            first = next(entry for entry in row if entry.text)
            if record.is_export or is_list:
                pass
            elif _TOTAL.fullmatch(record.name.text or first.text) and not record.get(TL):
                previous = None
                continue
            elif _is_sum(record) or _is_caption(record, glossary):
                records.append(Record(first, [[]], is_aside=True))
                if TL not in keys and (tl := _TL.search(first.text)):
                    shared = [Labelled(Label("", TL), first._replace(text=tl[1]))]
                previous = None
                continue
            record.rows[0] += shared
            if not (previous and _continues(previous, record, glossary)):
                records.append(record)
                previous = record
    return records


def _is_sum(row: Record) -> bool:
    """Only figures that could be added up, with no name or one such as `Total for rifles`."""
    name, (cells,) = row.name.text, row.rows
    return (not name or bool(_TOTAL.search(name))) and all(
        heading.key != TL and _FIGURE.fullmatch(entry.text) and not _ROLL.search(entry.text)
        for heading, entry in cells
    )


def _is_caption(row: Record, glossary: Glossary) -> bool:
    """Words alone on a row, unless they are a round or describe a weapon."""
    name, (cells,) = row.name.text, row.rows
    if name:
        is_weapon = glossary.has_measure(name) and not _CAPTION.search(name)
        return not (cells or is_weapon or (_FIRES.match(name) and glossary.round_named(name)))
    (heading, entry), *others = cells
    return not (others or glossary.is_ammo(heading) or entry.text[0].isdigit())


def _upright(grid: Grid, glossary: Glossary) -> Grid:
    """A table with a weapon in each column is turned, so that it has one in each row."""
    across = max(glossary.score(entry.text for entry in row) for row in grid[:50])
    body = [row for row in grid if any(entry.text for entry in row[1:])]
    if glossary.score(row[0].text for row in body) <= across:
        return grid
    blank = grid[0][0]._replace(text="")
    return [list(column) for column in zip_longest(*body, fillvalue=blank)]


def _tables(grid: Grid, glossary: Glossary) -> list[tuple[list[Label], Grid]]:
    """Rows above the first header are a title. A later header starts another table."""
    tables: list[tuple[list[Label], Grid]] = []
    for row in grid:
        texts = [entry.text for entry in row]
        filled = list(filter(None, texts))
        score = glossary.score(texts)
        above = tables[-1][0] if tables and not tables[-1][1] else []
        if above and all(map(glossary.is_unit, filled)):
            above[:] = (
                heading._replace(unit=unit.strip("().[]") or heading.unit)
                for heading, unit in zip(above, [*texts, *[""] * len(above)], strict=False)
            )
        elif score and (not tables or (score > 1 and 2 * score > len(filled))):
            merged = zip_longest(texts, (each.text for each in above))
            tables.append(([glossary.heading(own or upper or "") for own, upper in merged], []))
        elif tables and filled and not filled[0].startswith("```"):
            tables[-1][1].append(row)
    if not tables:
        hint = "start it with a row of headings, such as Name, TL, Bore, Dam., Wt."
        raise error_at(
            "no-header", "no row of this table names inputs or stats", grid[0][0].span, hint
        )
    for headings, rows in tables:
        _find_names(headings, rows, glossary)
        _find_classes(headings, rows, glossary)
    return tables


def _find_names(headings: list[Label], rows: Grid, glossary: Glossary) -> None:
    """The first column of words is the names, unless another says that it is."""
    named = [place for place, each in enumerate(headings) if each.key == NAME]
    chosen = min(named, key=lambda place: key(headings[place].text) != NAME, default=None)
    for place in named:
        headings[place] = headings[place]._replace(key=NAME * (place == chosen))
    for place, heading in enumerate(headings if chosen is None else ()):
        if any(char.isalpha() for row in rows if row[place:] for char in row[place].text):
            if not glossary.score([heading.text, NAME]):
                headings[place] = heading._replace(key=NAME)
            return


def _find_classes(headings: list[Label], rows: Grid, glossary: Glossary) -> None:
    """Under Type a stat line has `Cr.`, and a list of real weapons has `pistol` or `tank gun`."""
    for place, heading in enumerate(headings):
        if heading.key in ("type", "class", "category") and heading.key not in glossary.inputs:
            words = (word for row in rows if row[place:] for word in row[place].text.split())
            if not glossary.kinds.isdisjoint(map(key, words)):
                headings[place] = heading._replace(key=CLASS)


class _Notation:
    """Whether a table writes 1,234.5 or 1.234,5, going by the figures that can be only one."""

    def __init__(self, headings: list[Label], rows: Grid, glossary: Glossary) -> None:
        self._figured = glossary.inputs | glossary.stats
        cells = (Labelled(*pair) for row in rows for pair in zip(headings, row, strict=False))
        numerals = {found[2] for labelled in cells if (found := self._figure(labelled))}
        readings = {tuple(map(bool, self._readings(each))) for each in numerals}
        self._points, self._commas = (True, False) in readings, (False, True) in readings
        if rows and not (self._points or self._commas):
            # Spreadsheets part cells with semicolons where a comma is the decimal mark.
            first = rows[0][0].span
            self._points = first.source.line(first.line).count(";") < len(rows[0]) - 1

    def _figure(self, labelled: Labelled) -> re.Match[str] | None:
        is_typed = labelled.heading.key in self._figured and not labelled.entry.is_number
        return _FIGURE.fullmatch(labelled.entry.text) if is_typed else None

    @staticmethod
    def _readings(numeral: str) -> tuple[str | None, str | None]:
        """The numeral with a decimal point, if its decimal mark is a point, and if a comma."""
        point, comma = (
            each if _POINTS.fullmatch(each) and not re.match("0[0-9]*,", each) else None
            for each in (numeral, numeral.translate(_SWAPPED))
        )
        return point, comma

    def read(self, labelled: Labelled, problems: list[Diagnostic]) -> Labelled:
        found = self._figure(labelled)
        point, comma = self._readings(found[2]) if found else (None, None)
        if not (found and comma) or point == comma:
            return labelled
        if point and self._points == self._commas:
            message = (
                f"`{found[2]}` under {excerpt(labelled.heading.text)} is ambiguous in this table"
            )
            hint = "write its thousands with no separator, or its decimals with other than 3 digits"
            problems.append(Diagnostic("bad-value", message, labelled.entry.span, hint))
        if point and not self._commas:
            return labelled
        return labelled._replace(entry=labelled.entry._replace(text=f"{found[1]}{comma}{found[3]}"))


def _record(headings: list[Label], row: list[Snippet], notation: _Notation) -> Record:
    record = Record(row[0]._replace(text=""), [[]])
    for heading, entry in zip(headings, row, strict=False):
        if heading.key == NAME:
            record.name = entry
        elif _DASH.fullmatch(entry.text):
            record.dashes.append(Labelled(heading, entry))
        elif not _BLANK.fullmatch(entry.text):
            record.rows[0].append(notation.read(Labelled(heading, entry), record.problems))
    if surplus := next((entry for entry in row[len(headings) :] if entry.text), None):
        hint = "put quotes around a cell that has the separator in it, or give its column a heading"
        message = "this row has more cells than the header"
        record.problems.append(Diagnostic("ragged-row", message, surplus.span, hint))
    return record


def _continues(weapon: Record, row: Record, glossary: Glossary) -> bool:
    """Add a row to the weapon above it, if it gives another of that weapon's rounds."""
    (cells,), name = row.rows, row.name
    stated = {each.heading.key: each.entry.text for each in weapon.rows[0]}
    rounds = {
        each.entry.text for line in weapon.rows for each in line if glossary.is_ammo(each.heading)
    }
    ammo = next((each.entry.text for each in cells if glossary.is_ammo(each.heading)), None)
    inputs = glossary.inputs - glossary.stats | {KIND, SUMMARY}
    if ammo in rounds or any(
        each.heading.key in inputs
        and not glossary.is_ammo(each.heading)
        and each.entry.text != stated.get(each.heading.key)
        and not _DITTO.fullmatch(each.entry.text)
        for each in cells
    ):
        return False
    if (
        not ammo
        and (cells or _FIRES.match(name.text))
        and (named := glossary.round_named(name.text))
    ):
        cells.append(Labelled(Label("", AMMO), name._replace(text=named)))
    elif not cells or not (
        (weapon.name.text and _DITTO.fullmatch(name.text))
        or (
            ammo
            and (
                title_key(name.text) == title_key(weapon.name.text)
                or glossary.round_named(name.text)
            )
        )
    ):
        return False
    weapon.rows.append([each for each in cells if not _DITTO.fullmatch(each.entry.text)])
    weapon.problems += row.problems
    return True
