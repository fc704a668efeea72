"""Stat blocks for a spreadsheet: a row for each line, numbers bare, and text that stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from numbers import Real

from attrs import evolve

from vdesign.base.figures import exact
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
_WHOLE = re.compile(r"-?(?:0|[1-9]\d{0,14})")  # such as a Malf of 16, or a RoF of 8
# What a spreadsheet would turn into a number, date, time or truth value, or a modifier such as -6/0
_MISREAD = re.compile(
    rf"#[\w/]+[!?]?|true|false|(?=.*\d)(?:[-+\d\s.,/:%$€£()e]|[ap]m?$|{_MONTH})++"
    r"|[-+]\d[-+\w ,./()%×–]*",
    re.IGNORECASE,
)
_LONGEST_LITERAL = 255  # in a formula, in Excel


def render_csv(designs: Sequence[Design], options: Options = PLAIN) -> str:
    most = 1 if options.rows == "designs" else None
    sheets = (sheet_of(design, options.metric, zeros=True) for design in with_parts(designs))
    rows = [
        row
        for sheet in sheets
        for row in (_items(sheet) if sheet.items and not most else islice(_rows(sheet), most))
    ]
    own = dict.fromkeys(heading for row in rows for heading in row if heading not in _LAST)
    headings = list(dict.fromkeys([*_FIRST, *own, *_LAST]))
    fields = ([row.get(heading, '""') for heading in headings] for row in rows)
    return _file([map(_text, headings), *fields])


def as_csv(table: Table) -> str:
    columns = [[_text(each.heading), *map(_field, each.cells)] for each in table.columns]
    return _file(zip(*columns, strict=True))


def _file(rows: Iterable[Iterable[str]]) -> str:
    return _BYTE_ORDER_MARK + "".join([f"{','.join(row)}\r\n" for row in rows])


def _rows(sheet: Sheet) -> Iterator[dict[str, str]]:
    design, figures = sheet.design, sheet.figures
    texts = {
        "Name": sheet.name,
        "Kind": design.kind,
        **{table.title: _in_words(table) for table in sheet.tables},
        "Summary": str(sheet.summary),
        "Description": " ".join(sheet.prose),
        SECRET: " ".join(filter(None, (sheet.badge, *sheet.secrets))),
        "Tags": ", ".join(design.tags),
        "Rules": design.rules_title,
    }
    for line, fields in enumerate(
        zip(*map(_fields, sheet.table.columns), *map(_fields, sheet.details), strict=True)
    ):
        for mark, heading in _MARKED.items():
            texts[heading] = ", ".join([c.label for c in figures if c.cells[line].mark == mark])
        notes = (note.cells[line].value for note in sheet.notes)
        texts["Notes"] = " ".join(dict.fromkeys(map(str, filter(None, notes))))
        row = dict(filter(None, fields))
        yield row | {heading: _text(text) for heading, text in texts.items() if text}


def _items(sheet: Sheet) -> Iterator[dict[str, str]]:
    """Unrounded, and with no row for the totals, so that each column sums to its total."""
    whole, columns = (
        next(_rows(evolve(sheet, tables=()))),
        sheet.items.columns if sheet.items else (),
    )
    for place, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        row = {
            name: whole[name] for name in ("Name", "Kind", *_LAST * (not place)) if name in whole
        }
        for column, cell in zip(columns, cells, strict=True):
            if isinstance(cell.value, float):
                row[f"{column.label} ({cell.unit})" if cell.unit else column.label] = exact(
                    cell.value
                )
            elif cell.value is not None:
                row[column.label] = _field(cell)
        for mark, heading in _MARKED.items():
            marked = [c.label for c in columns if c.cells[place].mark == mark]
            row |= {heading: _text(", ".join(marked))} if marked or heading in row else {}
        yield row


def _in_words(table: Table) -> str:
    """Each row, led by its name if it has one."""
    leads, rows = len(table.leads), []
    for row in table.rows:
        pairs = [f"{c.heading} = {text}" for c, text in zip(table.columns, row, strict=True)]
        rows.append(f"{', '.join(row[:leads])}: " * bool(leads) + ", ".join(pairs[leads:]))
    return "; ".join(rows)


@lru_cache(maxsize=4096)
def _fields(column: Column) -> list[tuple[str, str] | None]:
    """For each cell a heading, which holds any unit, and a field."""
    label = column.label
    return [
        None
        if cell.value is None
        else (f"{label} ({cell.unit})" if cell.unit else label, _field(cell))
        for cell in column.cells
    ]


def _field(cell: Cell) -> str:
    value, digits = cell.value, cell.digits
    if isinstance(value, float | Real) or (isinstance(value, Quantity) and value.bare):
        return digits.replace(",", "")
    return digits if _WHOLE.fullmatch(digits) else _text("" if value is None else digits)


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    """A formula gets OWASP's apostrophe. Nothing but ="1/6" keeps 1/6 from being a date."""
    text = one_line(text)
    if len(text) <= _LONGEST_LITERAL and _MISREAD.fullmatch(text):
        text = f'="{text}"'
    elif _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"'
