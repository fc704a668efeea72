"""Find the header of a grid, and gather its rows into one record for each design."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.host import file_error
from vdesign.base.names import excerpt, key, listing, title_key
from vdesign.design.binding import Kind
from vdesign.design.reading import find_row
from vdesign.design.settings import COMMON, GM_NOTES
from vdesign.importing import documents
from vdesign.importing.documents import Grid, Snippet
from vdesign.importing.wording import kind_words
from vdesign.sheet.sheet import SECRET
from vdesign.syntax.values import PER_MINUTE

# The keys of the columns of vdesign's own exports that are neither inputs nor stats.
NAME, KIND, AMMO, SUMMARY, NOTES = "name", "kind", "ammo", "summary", "notes"
RULES, ESTIMATES, OVERRIDES = "rules", "estimates", "overrides"
TL = "tl"
CLASS = "sort of weapon"  # No heading has this key: a column gets it from its cells.
_ALIASES = dict.fromkeys(("weapon", "weaponname", "design", "item", "model", "designation"), NAME)
_ALIASES |= dict.fromkeys((key(SECRET), "gmnote", "secret", "secrets"), key(GM_NOTES))
_MOST_LISTED = 30
_UNAMBIGUOUS = "write its thousands with no separator, or its decimals with other than 3 digits"
_MARKDOWN_RULE = re.compile(r"^[ |:]*-[- :]*\|[- :|]*$", re.MULTILINE)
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


@define
class Record:
    """A design as its source gives it: a row, and the rows of its further rounds."""

    name: Snippet
    rows: Grid  # of the cells that say something
    problems: list[Diagnostic] = Factory(list)
    dashes: list[Snippet] = Factory(list)  # the cells of its first row that hold only a dash
    is_export: bool = False  # whether vdesign printed it

    def get(self, column: str) -> Snippet | None:
        return next((cell for cell in self.rows[0] if cell.key == column), None)


Aside = Snippet  # a row that seems to be a subheading, a footnote or a sum


class RecordReader:
    """Reads documents by the headings, units and rounds that some kinds know."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self._inputs = {name for kind in kinds for name in kind.input_named}
        self._stats = {name for kind in kinds for name in kind.stat_named}
        self._stats |= {key(stat.label) for kind in kinds for stat in kind.stats}
        self._subjects = self._inputs | self._stats
        self._known = {NAME, KIND, SUMMARY, NOTES, RULES, ESTIMATES, *map(key, COMMON)}
        self._known |= self._subjects
        self._kinds = {word for kind in kinds if kind.has_rules for word in kind_words(kind)}
        forms = [each.form for kind in kinds for each in kind.inputs]
        forms += (each.form for kind in kinds for each in kind.stats)
        self._units = {unit for form in forms if form.measure for unit in form.measure.factors}
        self._units |= {PER_MINUTE, "m", "kg", "g", "lb"}
        lines = [kind.program.lines for kind in kinds if kind.program.lines]
        self._rounds = [each.form.choice for each in lines if each.form.choice]
        self._ammo = {key(name) for each in lines for name in (each.name, *each.synonyms)}

    def read(self, path: str, data: bytes, warnings: list[Diagnostic]) -> list[Record]:
        """A sheet with no table is an error only if the whole document has none."""
        found, headless = list[Record | Aside](), list[Diagnostic]()
        for part in filter(None, self._parts(path, data)):
            try:
                found += [self._prose(part)] if isinstance(part, Snippet) else self._grid(part)
            except DiagnosticError as error:
                headless += error.diagnostics
        if not (records := [each for each in found if isinstance(each, Record)]):
            empty = file_error(path, "empty-file", "this has no weapons in it")
            raise DiagnosticError(*headless) if headless else empty
        if len(records) > limits.IMPORT_ROWS:
            raise documents.too_large(path)
        warnings += (evolve(each, severity="warning") for each in headless)
        if asides := [each for each in found if isinstance(each, Snippet)]:
            warnings.append(_left_out(asides))
        return records

    def _parts(self, path: str, data: bytes) -> Sequence[Grid | Snippet]:
        if documents.is_workbook(path, data):
            return list(documents.read_workbook(path, data))
        source = documents.text_of(path, data)
        if path.lower().endswith(".md") or _MARKDOWN_RULE.search(source.text):
            from vdesign.importing.markdown import read_markdown

            if grids := read_markdown(source):
                return grids
        grid = documents.read_table(source, self._score)
        return documents.read_prose(source) if grid is None else [grid]

    def _prose(self, line: Snippet) -> Record | Aside:
        """`Name: words`, `"Name" words`, or words alone, which are then the name too."""
        name = words = line
        if named := re.fullmatch(r'["“](.+?)["”][\s,:–—-]*(.+)|([^:,]+): (.+)', line.text):
            title, rest = filter(None, named.groups())
            if named[1] or key(title.split()[-1]) not in self._subjects:
                name, words = line.saying(title), line.saying(rest)
        return name if line.text.endswith(":") else Record(name, [[words._replace(key=SUMMARY)]])

    # Headers

    def _heading(self, cell: Snippet) -> Snippet:
        plain = unicodedata.normalize("NFKC", cell.text).replace("⁄", "/").strip(":*#")
        name, unit = key(plain), ""
        if name not in self._known and (split := _UNIT_LAST.fullmatch(plain[:100])):
            first, last = filter(None, split.groups())
            if self._is_unit(last):
                name, unit = key(first), last
            elif key(last + first) in self._known:  # `Weight (loaded)`
                name = key(last + first)
        return cell._replace(heading=cell.text, key=_ALIASES.get(name, name), unit=unit)

    def _is_unit(self, text: str) -> bool:
        return text.lower().strip("().[]") in self._units

    def _score(self, row: Iterable[Snippet]) -> int:
        """How many known headings a row has, or 0 if it is no header."""
        cells = [cell for cell in row if cell.text]
        if any(_POINTS.fullmatch(cell.text) for cell in cells):
            return 0
        known = {self._heading(cell).key for cell in cells} & self._known
        return len(known) if len(known) > 1 or (known == {NAME} and len(cells) == 1) else 0

    def _upright(self, grid: Grid) -> Grid:
        """Turn a table that has a weapon in each column, so that it has one in each row."""
        body = [row for row in grid if any(cell.text for cell in row[1:])]
        if self._score(row[0] for row in body) <= max(map(self._score, grid[: documents.SAMPLED])):
            return grid
        return [list(column) for column in zip_longest(*body, fillvalue=grid[0][0].saying(""))]

    def _grid(self, grid: Grid) -> list[Record | Aside]:
        """Rows above the first header are a title. A later header starts another table."""
        tables: list[tuple[list[Snippet], Grid]] = []
        for row in (grid := self._upright(grid)):
            filled, score = [cell.text for cell in row if cell.text], self._score(row)
            above = tables[-1][0] if tables and not tables[-1][1] else []
            if above and all(map(self._is_unit, filled)):
                for place, (heading, unit) in enumerate(zip(above, row, strict=False)):
                    above[place] = heading._replace(unit=unit.text.strip("().[]") or heading.unit)
            elif score and (not tables or (score > 1 and 2 * score > len(filled))):
                merged = zip_longest(row, above, fillvalue=row[0].saying(""))
                tables.append(([self._heading(a if a.text else b) for a, b in merged], []))
            elif tables and filled and not filled[0].startswith("```"):
                tables[-1][1].append(row)
        if not tables:
            message = "no row of this table names inputs or stats"
            hint = "start it with a row of headings, such as Name, TL, Bore, Dam., Wt."
            raise error_at("no-header", message, grid[0][0].span, hint)
        return [each for table in tables for each in self._table(*table)]

    def _keys(self, header: list[Snippet], rows: Grid) -> list[str]:
        """The key of each column, once the names and any classes of weapon have been found."""
        keys = [each.key for each in header]
        texts = [" ".join(row[n].text for row in rows if row[n:]) for n in range(len(keys))]
        named = [place for place, each in enumerate(keys) if each == NAME]
        chosen = min(named, key=lambda place: key(header[place].text) != NAME, default=None)
        if chosen is None:  # The first column of words has the names, unless its heading is known.
            worded = (place for place, text in enumerate(texts) if any(map(str.isalpha, text)))
            if (first := next(worded, None)) is not None and keys[first] not in self._known:
                chosen = first
        for place, own in enumerate(keys):
            if own == NAME or place == chosen:
                keys[place] = NAME * (place == chosen)
            # Under Type a stat line has `Cr.`, and a list of real weapons has `pistol`.
            elif own in {"type", "class", "category"} - self._inputs:
                is_class = not self._kinds.isdisjoint(map(key, texts[place].split()))
                keys[place] = CLASS if is_class else own
        return keys

    # Rows

    def _table(self, header: list[Snippet], rows: Grid) -> Iterator[Record | Aside]:
        keys = self._keys(header, rows)
        is_export = {SUMMARY, RULES} <= set(keys)
        header = [each._replace(key=own) for each, own in zip(header, keys, strict=True)]
        table = [_record(header, row, is_export) for row in rows]
        self._use_decimal_points(table, rows)
        # In a bare list of names, no row is taken for a subheading.
        may_be_aside = not is_export and any(each.name.text and each.rows[0] for each in table)
        previous, shared = None, list[Snippet]()
        for row, record in zip(rows, table, strict=True):
            first = next(cell for cell in row if cell.text)
            is_total = _TOTAL.fullmatch(record.name.text or first.text) and not record.get(TL)
            if may_be_aside and is_total:
                previous = None
            elif may_be_aside and (_is_sum(record) or self._is_caption(record)):
                if TL not in keys and (tl := _TL.search(first.text)):
                    shared = [first._replace(text=tl[1], key=TL)]
                previous = None
                yield first
            else:
                record.rows[0] += shared
                if not (previous and self._add_round(previous, record)):
                    yield (previous := record)

    def _use_decimal_points(self, table: list[Record], rows: Grid) -> None:
        """Rewrite 1.234,5 as 1,234.5, going by the figures that can be read in only one way."""
        figures = [
            (record, place, found, _with_point(found[2]), _with_point(found[2].translate(_SWAPPED)))
            for record in table
            for place, cell in enumerate(record.rows[0])
            if cell.key in self._subjects and not cell.is_number
            if (found := _FIGURE.fullmatch(cell.text))
        ]
        has_points = any(point and not comma for _, _, _, point, comma in figures)
        has_commas = any(comma and not point for _, _, _, point, comma in figures)
        if rows and not (has_points or has_commas):
            # Spreadsheets separate cells with semicolons where a comma is the decimal mark.
            first = rows[0][0].span
            has_points = first.source.line(first.line).count(";") < len(rows[0]) - 1
        for record, place, found, point, comma in figures:
            cell = record.rows[0][place]
            if point and comma and point != comma and has_points == has_commas:
                message = f"`{found[2]}` under {excerpt(cell.heading)} is ambiguous in this table"
                record.problems.append(Diagnostic("bad-value", message, cell.span, _UNAMBIGUOUS))
            if comma and (has_commas or not point):
                record.rows[0][place] = cell.saying(f"{found[1]}{comma}{found[3]}")

    def _is_caption(self, row: Record) -> bool:
        """Whether a row has only words, which neither name a round nor describe a weapon."""
        name, (cells,) = row.name.text, row.rows
        if not name:
            return not (cells[1:] or cells[0].key in self._ammo or cells[0].text[0].isdigit())
        has_measure = any(point or self._is_unit(unit) for point, unit in _MEASURE.findall(name))
        is_weapon = has_measure and not _CAPTION.search(name)
        return not (cells or is_weapon or (_FIRES.match(name) and self._round_named(name)))

    def _round_named(self, text: str) -> str | None:
        """The round that a row with a name such as `w/ APDS` is for."""
        name = _WITH.fullmatch(text[:100])
        found = name and any(find_row(c, name[1], self._ammo) is not None for c in self._rounds)
        return name[1] if name and found else None

    def _add_round(self, weapon: Record, row: Record) -> bool:
        """Add a row to the weapon above it, if it gives another of that weapon's rounds."""
        (cells,), name = row.rows, row.name.text
        own = [cell for cell in cells if not _DITTO.fullmatch(cell.text)]
        stated = {cell.key: cell.text for cell in weapon.rows[0]}
        inputs = (self._inputs - self._stats - self._ammo) | {KIND, SUMMARY}
        ammo = next((cell.text for cell in cells if cell.key in self._ammo), None)
        rounds = {cell.text for line in weapon.rows for cell in line if cell.key in self._ammo}
        if ammo in rounds or any(c.key in inputs and c.text != stated.get(c.key) for c in own):
            return False
        named = self._round_named(name)
        is_ditto = weapon.name.text and _DITTO.fullmatch(name)
        is_same = ammo and (named or title_key(name) == title_key(weapon.name.text))
        if named and not ammo and (cells or _FIRES.match(name)):
            own.append(Snippet(named, row.name.span, key=AMMO))
        elif not (cells and (is_ditto or is_same)):
            return False
        weapon.rows.append(own)
        weapon.problems += row.problems
        return True


def _record(header: list[Snippet], row: list[Snippet], is_export: bool) -> Record:
    record = Record(row[0].saying(""), [[]], is_export=is_export)
    for heading, plain in zip(header, row, strict=False):
        cell = heading._replace(text=plain.text, span=plain.span, is_number=plain.is_number)
        if cell.key == NAME:
            record.name = plain
        elif _DASH.fullmatch(cell.text):
            record.dashes.append(cell)
        elif not _BLANK.fullmatch(cell.text):
            record.rows[0].append(cell)
    if surplus := next((cell for cell in row[len(header) :] if cell.text), None):
        hint = "put quotes around a cell that has the separator in it, or give its column a heading"
        message = "this row has more cells than the header"
        record.problems.append(Diagnostic("ragged-row", message, surplus.span, hint))
    return record


def _with_point(numeral: str) -> str | None:
    """The numeral, if it can be read with a point as its decimal mark."""
    return numeral if _POINTS.fullmatch(numeral) and not re.match("0[0-9]*,", numeral) else None


def _is_sum(row: Record) -> bool:
    """Whether a row has only figures to add up, under no name or one like `Total for rifles`."""
    name, (cells,) = row.name.text, row.rows
    return (not name or bool(_TOTAL.search(name))) and all(
        cell.key != TL and _FIGURE.fullmatch(cell.text) and not _ROLL.search(cell.text)
        for cell in cells
    )


def _left_out(asides: list[Aside]) -> Diagnostic:
    """One warning for them all, in case one is a weapon whose figures are still to come."""
    rows = [f"`{excerpt(each.text)}`" for each in asides[:_MOST_LISTED]]
    rows += [f"{more:,} more"] if (more := len(asides) - len(rows)) else []
    message = f"taken for subheadings, notes or totals, and left out: {listing(rows)}"
    return Diagnostic("import-left-out", message, asides[0].span, severity="warning")
