"""Open a workbook, delimited text, Markdown or plain text, as grids of cells and lines of prose."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time
from itertools import accumulate, islice
from math import isfinite
from pathlib import PurePath
from typing import NamedTuple

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.figures import exact
from vdesign.base.host import decode, file_error
from vdesign.base.source import Source, Span

_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_DELIMITED = (".csv", ".tsv")
_DELIMITERS = ",;\t|"
_SAMPLED = 50  # rows in which a header is looked for
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xad]")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# What keeps a spreadsheet from taking text for a date or a formula.
_GUARDED = re.compile(r"""="([^"]*)"|'([-=+@＝＋－＠].*)""")
_ALIGNED = re.compile(r"\S+(?: \S+)*")
_BULLET = re.compile(r"\s*(?:[-*•>]+|[0-9]{1,5}[.)])\s+")
_COMMENT = re.compile(r"\s*(?:#|```|$)|[-=_|+\s]*$")
_FARTHEST_ROW = 100_000
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated\s*=\s*["']([0-9]{1,20})""")
_FAR_CELL = re.compile(rb"""\sr=["'](?:[A-Z]{3,}[0-9]+|[A-Z]+[0-9]{6,})["'][^>/]*>(?!</)""")


class Entry(NamedTuple):
    """The text of a cell, or a line of prose, and where it stands."""

    text: str
    span: Span
    is_number: bool = False  # A workbook stores it as one, so its point is a decimal point.


Grid = list[list[Entry]]
# How many of some cells are headings that the rules know.
HeaderScore = Callable[[Iterable[str]], int]


def tidied(text: str) -> str:
    text = _BREAKS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def open_document(path: str, data: bytes, score: HeaderScore) -> list[Grid | Entry]:
    suffix = PurePath(path).suffix.lower()
    if suffix in _WORKBOOKS or data.startswith(b"PK\x03\x04"):
        return list(_sheets(path, data))
    source = decode(path, data)
    if "\0" in source.text:
        raise _unreadable(path, "this is neither text nor a workbook")
    if source.text.count("\n") > 10 * limits.IMPORT_ROWS:
        raise too_many_rows(path)
    if suffix == ".md" or re.search(r"^[ |:]*-[- :]*\|[- :|]*$", source.text, re.MULTILINE):
        from vdesign.importing.markdown import read_markdown

        if found := read_markdown(source):
            return list(found)
    splits = [*(_delimited(source, each) for each in _DELIMITERS), _aligned(source)]
    heads = [_head(rows) for rows in splits]
    scores = [max((score(e.text for e in row) for row in head), default=0) for head in heads]
    best = scores.index(max(scores))
    if scores[best]:
        rows = (
            _delimited(source, _DELIMITERS[best]) if best < len(_DELIMITERS) else _aligned(source)
        )
        return [_filled(path, rows)]
    if suffix in _DELIMITED:
        return [_filled(path, _delimited(source, "\t" if suffix == ".tsv" else ","))]
    return list(_prose(source))


def too_many_rows(path: str) -> DiagnosticError:
    message = f"this has more than {limits.IMPORT_ROWS:,} rows or {limits.IMPORT_COLUMNS} columns"
    return file_error(path, "limit", message, "import it in parts")


def _unreadable(path: str, message: str) -> DiagnosticError:
    return file_error(path, "unreadable", message, "save it as .xlsx, .ods or .csv")


def _head(rows: Iterator[list[Entry]]) -> Grid:
    """The first rows, and their first column, where a table on its side has its headings."""
    try:
        head = list(islice((row for row in rows if any(e.text for e in row)), _SAMPLED))
    except DiagnosticError:
        return []
    return [*head, [row[0] for row in head if len(row) > 1]]


def _filled(path: str, rows: Iterable[list[Entry]]) -> Grid:
    """The rows that are not empty."""
    grid: Grid = []
    for row in rows:
        if (
            any(entry.text for entry in row[limits.IMPORT_COLUMNS :])
            or len(grid) > limits.IMPORT_ROWS
        ):
            raise too_many_rows(path)
        if any(entry.text for entry in row):
            grid.append(row[: limits.IMPORT_COLUMNS])
    return grid


def _delimited(source: Source, delimiter: str) -> Iterator[list[Entry]]:
    stream, start = io.StringIO(source.text), 0
    reader = csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if len(cells) > 100 * limits.IMPORT_COLUMNS:
                raise too_many_rows(source.path)
            yield list(_located(Span(source, start, stream.tell()), cells))
            start = stream.tell()
    except csv.Error:
        message = "this row has a cell that is too long, or a quote that is never closed"
        raise error_at("limit", message, Span(source, start, start + 1)) from None


def _located(row: Span, cells: Iterable[str]) -> Iterator[Entry]:
    """The reader gives no positions, so each cell is looked for after the last."""
    source, at, end = row
    for cell in cells:
        written = cell.strip().partition('"')[0] or cell[:1]
        start = max(source.text.find(written, at, end), at)
        at = min(start + len(cell.strip()), end)
        yield Entry(tidied(cell), Span(source, start, at))


def _lines(source: Source) -> Iterator[Span]:
    start = 0
    for line in io.StringIO(source.text):
        if not _COMMENT.match(line):
            yield Span(source, start, start + len(line.rstrip()))
        start += len(line)


def _aligned(source: Source) -> Iterator[list[Entry]]:
    """Columns lined up with spaces. In a short row, a cell goes under the heading nearest it."""
    middles: list[int] = []
    for line in _lines(source):
        cells = list(islice(_ALIGNED.finditer(line.text), limits.IMPORT_COLUMNS + 1))
        row = [Entry(tidied(each[0]), line.within(*each.span())) for each in cells]
        if len(cells) >= len(middles):
            middles = [sum(each.span()) for each in cells]
        elif len(cells) > 1 or cells[0].start():
            placed = [Entry("", line)] * len(middles)
            for cell, entry in zip(cells, row, strict=True):
                gaps = [abs(middle - sum(cell.span())) for middle in middles]
                column = gaps.index(min(gaps)) if cell.start() else 0
                placed[column] = entry._replace(text=f"{placed[column].text} {entry.text}".strip())
            row = placed
        yield row


def _prose(source: Source) -> Iterator[Entry]:
    for number, line in enumerate(_lines(source)):
        if number == limits.IMPORT_ROWS:
            raise too_many_rows(source.path)
        bullet = _BULLET.match(line.text)
        line = line.within(bullet.end() if bullet else 0, line.end - line.start)
        yield Entry(tidied(line.text), line)


def _sheets(path: str, data: bytes) -> Iterator[Grid]:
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
            yield _filled(path, _sheet_rows(label, sheet.to_python(skip_empty_area=False)))
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError):
        raise _unreadable(path, "this is not a workbook that can be read") from None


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


def _sheet_rows(path: str, values: Iterable[Iterable[object]]) -> Iterator[list[Entry]]:
    """Diagnostics quote a sheet as text with a line for each row."""
    rows = [[(_cell_text(each), isinstance(each, int | float)) for each in row] for row in values]
    lines = [" | ".join(text for text, _ in row) for row in rows]
    source = Source(path, "\n".join(lines))
    for row, start in zip(
        rows, accumulate((len(line) + 1 for line in lines), initial=0), strict=False
    ):
        starts = accumulate((len(text) + 3 for text, _ in row), initial=start)
        yield [
            Entry(text, Span(source, at, at + len(text)), is_number)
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
