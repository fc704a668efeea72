"""Stat blocks for a spreadsheet: a row for each line, numbers bare, and text that stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from numbers import Real

from vdesign.base.figures import exact, precise
from vdesign.base.tables import ESTIMATE, OVERRIDDEN, Cell, Column, Table
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.terminal import one_line
from vdesign.runtime.values import Quantity
from vdesign.sheet.sheet import SECRET, Sheet, sheet_of, with_parts

_FIRST = ("Name", "Kind", "Ammo")
_LAST = ("Estimates", "Notes", "Summary", "Description", "Tags", "Rules")
_MARKED = {ESTIMATE: "Estimates", OVERRIDDEN: "Overrides"}
_BYTE_ORDER_MARK = "\ufeff"  # Excel reads a file as UTF-8 only if it starts with one.
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
# Text that a spreadsheet takes for a number and shows unchanged, such as a Malf of 16.
_HARMLESS = re.compile(r"0|-?[1-9][0-9]{0,10}")
# Text that it would turn into another number, a date, a time, a truth value or a sum.
_MISREAD = re.compile(
    rf"#[\w/]+[!?]?|true|false|(?=.*\d)(?:[-+\d\s.,/:%$€£()e]|[ap]m?$|{_MONTH})++"
    r"|[-+]\d[-+\w ,./()%×–]*",
    re.IGNORECASE,
)
_LONGEST_LITERAL = 255  # in a formula, in Excel


def render_csv(designs: Sequence[Design], options: Options = PLAIN) -> str:
    rows: list[dict[str, str]] = []
    for design in with_parts(designs):
        sheet = sheet_of(design, options.metric, zeros=True)
        if options.rows == "designs":
            rows.append(_row(sheet, 0))
        elif sheet.items and sheet.items.height:
            rows += (_item_row(sheet, sheet.items, line) for line in range(sheet.items.height))
        else:
            rows += (_row(sheet, line) for line in range(sheet.height))
    own = dict.fromkeys(heading for row in rows for heading in row if heading not in _LAST)
    headings = list(dict.fromkeys([*_FIRST, *own, *_LAST]))
    fields = ([row.get(heading, '""') for heading in headings] for row in rows)
    return _file([map(_text, headings), *fields])


def as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A table of plain values. Numbers have six digits."""

    def field(value: object) -> str:
        if isinstance(value, Real):
            return precise(float(value)).replace(",", "")
        return _text("" if value is None else str(value))

    return _file(map(field, row) for row in (header, *rows))


def _file(rows: Iterable[Iterable[str]]) -> str:
    return _BYTE_ORDER_MARK + "".join([f"{','.join(row)}\r\n" for row in rows])


def _row(sheet: Sheet, line: int) -> dict[str, str]:
    columns = sheet.leads + sheet.figures
    fields = dict(filter(None, [_fields(column)[line] for column in columns]))
    tables = {table.title: _in_words(table) for table in sheet.tables}
    return fields | _texts(sheet, tables | _remarks(sheet, line) | _marked(columns, line))


def _item_row(sheet: Sheet, items: Table, line: int) -> dict[str, str]:
    """Items are unrounded and have no row of totals, so that each column sums to its total."""
    fields = {
        _heading(column, cell): exact(cell.value) if cell.is_number else _field(cell)
        for column in items.columns
        if (cell := column.cells[line]).value is not None
    }
    remarks = {} if line else _remarks(sheet, 0)
    return fields | _texts(sheet, remarks | _marked(items.columns, line))


def _texts(sheet: Sheet, texts: dict[str, str]) -> dict[str, str]:
    """The design's name and kind and some other texts, as fields."""
    texts = {"Name": sheet.name, "Kind": sheet.design.kind, **texts}
    return {heading: _text(text) for heading, text in texts.items() if text}


def _remarks(sheet: Sheet, line: int) -> dict[str, str]:
    notes = [str(texts[line]) for _, texts in sheet.notes if texts[line]]
    return {
        "Notes": " ".join(dict.fromkeys(notes)),
        "Summary": str(sheet.summary),
        "Description": " ".join(sheet.prose),
        SECRET: " ".join(filter(None, (sheet.badge, *sheet.secrets))),
        "Tags": ", ".join(sheet.design.tags),
        "Rules": sheet.design.rules_title,
    }


def _marked(columns: Sequence[Column], line: int) -> dict[str, str]:
    """For each mark, the labels of the figures that have it. They stay plain numbers."""
    return {
        heading: ", ".join([each.label for each in columns if each.cells[line].mark == mark])
        for mark, heading in _MARKED.items()
    }


def _in_words(table: Table) -> str:
    """Each row, led by its name if it has one."""
    leads, rows = len(table.leads), []
    for row in table.rows:
        pairs = [f"{c.heading} = {text}" for c, text in zip(table.columns, row, strict=True)]
        rows.append(f"{', '.join(row[:leads])}: " * bool(leads) + ", ".join(pairs[leads:]))
    return "; ".join(rows)


@lru_cache(maxsize=4096)
def _fields(column: Column) -> list[tuple[str, str] | None]:
    """A heading and a field for each cell that has a value."""
    cells = column.cells
    return [
        None if each.value is None else (_heading(column, each), _field(each)) for each in cells
    ]


def _heading(column: Column, cell: Cell) -> str:
    return f"{column.label} ({cell.unit})" if cell.unit else column.label


def _field(cell: Cell) -> str:
    if cell.is_number or (isinstance(cell.value, Quantity) and cell.value.bare):
        return cell.digits.replace(",", "")
    return _text(cell.digits)


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    """A formula gets OWASP's apostrophe. Nothing but ="1/6" keeps 1/6 from being a date."""
    if _HARMLESS.fullmatch(text := one_line(text)):
        return text
    if len(text) <= _LONGEST_LITERAL and _MISREAD.fullmatch(text):
        text = f'="{text}"'
    elif _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"'
