"""The sheets of an .xlsx or .ods workbook."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from itertools import accumulate
from math import isfinite

from vdesign.base import limits
from vdesign.base.figures import exact
from vdesign.base.host import file_error
from vdesign.base.source import Source, Span
from vdesign.importing.grids import Grid, Snippet, filled, tidied, too_many_rows, unreadable

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FARTHEST_ROW = 100_000
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated\s*=\s*["']([0-9]{1,20})""")
_FAR_CELL = re.compile(rb"""\sr=["'](?:[A-Z]{3,}[0-9]+|[A-Z]+[0-9]{6,})["'][^>/]*>(?!</)""")


def read_workbook(path: str, data: bytes) -> Iterator[Grid]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:  # It is compiled, so a browser lacks it.
        raise file_error(
            path, "unreadable", "workbooks cannot be read here", "save it as .csv"
        ) from None
    try:
        _check_unpacked_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in names:
            sheet = book.get_sheet_by_name(name)
            height, width = sheet.end or (0, 0)
            if height * width > limits.IMPORT_ROWS * limits.IMPORT_COLUMNS:
                raise too_many_rows(path)
            label = path if name == names[0] else f"{path} ({name})"
            yield filled(path, _sheet_rows(label, sheet.to_python(skip_empty_area=False)))
    except (CalamineError, *_DAMAGED):
        raise unreadable(path, "this is not a workbook that can be read") from None


def _check_unpacked_size(path: str, data: bytes) -> None:
    """A small archive may hold a vast sheet, and the reader makes room for every empty cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith(".xml")]
        if sum(each.file_size for each in parts) > limits.FILE_BYTES:
            raise too_many_rows(path)
        if any(_has_far_cell(archive.read(each)) for each in parts):
            raise too_many_rows(path)


def _has_far_cell(xml: bytes) -> bool:
    """An .xlsx file gives each cell's place, and an .ods file how often each is repeated."""
    row = column = 0
    for tag, attributes in (each.groups() for each in _ODS_TAG.finditer(xml)):
        repeat = _ODS_REPEAT.search(attributes)
        count = int(repeat[1]) if repeat else 1
        if tag.endswith(b"cell"):
            column += count
        else:
            row, column = row + count if tag else 0, 0
        if b"value-type" in attributes and (row > _FARTHEST_ROW or column > limits.IMPORT_COLUMNS):
            return True
    return _FAR_CELL.search(xml) is not None


def _sheet_rows(path: str, values: Iterable[Iterable[object]]) -> Iterator[list[Snippet]]:
    """Diagnostics quote a sheet as text with a line for each row."""
    rows = [[(_cell_text(each), isinstance(each, int | float)) for each in row] for row in values]
    lines = [" | ".join(text for text, _ in row) for row in rows]
    source = Source(path, "\n".join(lines))
    for row, start in zip(
        rows, accumulate((len(line) + 1 for line in lines), initial=0), strict=False
    ):
        starts = accumulate((len(text) + 3 for text, _ in row), initial=start)
        yield [
            Snippet(text, Span(source, at, at + len(text)), is_number)
            for (text, is_number), at in zip(row, starts, strict=False)
        ]


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and isfinite(value):
        return exact(value)
    if isinstance(value, time):  # `2:20`, a rate of fire
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    return tidied(str(value))
