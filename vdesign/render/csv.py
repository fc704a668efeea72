"""Stat blocks for a spreadsheet: a row for each line, numbers bare, and text that stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.plain import one_line
from vdesign.sheet.family import line_count
from vdesign.sheet.parts import with_parts
from vdesign.sheet.sheet import EMPTY, ESTIMATE, Sheet, sheet_of

_FIRST = ("Name", "Kind", "Ammo")
_LAST = ("Estimates", "Notes", "Summary", "Description", "Tags", "Rules")
_BYTE_ORDER_MARK = "\ufeff"  # Excel reads a file as UTF-8 only if it starts with one.
_NUMBER = re.compile(r"(-?)(\$?)((?:0|[1-9]\d*)(?:,\d{3})*(?:\.\d+)?)(?: ([^\W\d]\S*))?")
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
# What a spreadsheet would turn into a number, date, time or truth value.
_MISREAD = re.compile(
    rf"#[\w/]+[!?]?|true|false|(?=.*\d)(?:[-+\d\s.,/:%$€£()e]|[ap]m?$|{_MONTH})++", re.IGNORECASE
)
_SIGNED = re.compile(r"[-+]\d[-+\w ,./()%×–]*")  # a modifier, such as -6/0
_LONGEST_LITERAL = 255  # in a formula, in Excel


class _Number(Decimal):
    """A cell that is written with no quotes, and no exponent."""

    def __str__(self) -> str:
        return f"{self:f}"


def render_csv(designs: Sequence[Design], options: Options = PLAIN) -> str:
    most = 1 if options.rows == "designs" else None
    rows = [
        row
        for each in with_parts(designs)
        for row in islice(_rows(each, sheet_of(each, options.metric)), most)
    ]
    own = dict.fromkeys(heading for row in rows for heading in row if heading not in _LAST)
    headings = list(dict.fromkeys([*_FIRST, *own, *_LAST]))
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_text, headings))
    writer.writerows([row.get(heading, "") for heading in headings] for row in rows)
    return _BYTE_ORDER_MARK + output.getvalue()


def _rows(design: Design, sheet: Sheet) -> Iterator[dict[str, str | _Number]]:
    for line in range(line_count(sheet)):
        owner = sheet.rounds[line] if sheet.rounds else ""
        figures = [(each.label, each.cells[line], each.unit) for each in sheet.columns]
        for each in dict.fromkeys(("", owner)):
            figures += ((label, text, "") for _, label, text in sheet.details.get(each, ()))
        texts = {
            "Name": sheet.name,
            "Kind": sheet.kind,
            "Ammo": owner,
            "Estimates": ", ".join(
                label for label, text, _ in figures if _is_estimate(sheet, text)
            ),
            "Notes": " ".join(sheet.notes),
            "Summary": sheet.summary,
            "Description": sheet.description,
            "Tags": ", ".join(design.tags),
            "Rules": sheet.rulebook,
        }
        row = dict(
            _figure(label, text.removesuffix(ESTIMATE) if _is_estimate(sheet, text) else text, unit)
            for label, text, unit in figures
            if text != EMPTY
        )
        for title, header, cells in sheet.tables:
            texts[title] = "; ".join(_in_words(header, each) for each in cells)
        yield row | {heading: _text(text) for heading, text in texts.items() if text}


def _in_words(header: Sequence[str], row: Sequence[str]) -> str:
    """A row of a profile's table, led by its name if it has one."""
    pairs = [" = ".join(pair) for pair in zip(header, row, strict=True)]
    return f"{row[0]}: {', '.join(pairs[1:])}" if row[0][:1].isalpha() else ", ".join(pairs)


def _is_estimate(sheet: Sheet, text: str) -> bool:
    return sheet.has_estimates and text.endswith(ESTIMATE)


def _figure(label: str, text: str, unit: str) -> tuple[str, str | _Number]:
    """A heading, which holds any unit, and a cell."""
    cell: str | _Number
    if found := _NUMBER.fullmatch(text):
        sign, dollars, digits, written = found.groups()
        unit, cell = dollars or written or unit, _Number(sign + digits.replace(",", ""))
    else:
        cell = _text(text)
    return f"{label} ({unit})" if unit else label, cell


def _text(text: str) -> str:
    """A formula gets OWASP's apostrophe. Nothing but ="1/6" keeps 1/6 from being a date."""
    text = one_line(text)
    if len(text) <= _LONGEST_LITERAL and (_MISREAD.fullmatch(text) or _SIGNED.fullmatch(text)):
        return f'="{text}"'
    return f"'{text}" if _FORMULA.match(text) else text
