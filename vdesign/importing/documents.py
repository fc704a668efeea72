"""Open a workbook, delimited text, Markdown or plain text, as grids of cells and lines of prose.

Every cell keeps its place in the document, for diagnostics. Input past a limit is refused early.
"""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time
from functools import partial
from itertools import accumulate, islice
from math import isfinite
from pathlib import PurePath
from typing import NamedTuple

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.figures import exact
from vdesign.base.host import decode, file_error
from vdesign.base.source import Source, Span

SAMPLED = 50  # rows in which a header is looked for

_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xad]")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# The ways to keep a spreadsheet from taking text for a date or a formula.
_GUARDED = re.compile(r"""="([^"]*)"|'([-=+@＝＋－＠].*)""")
_ALIGNED = re.compile(r"\S+(?: \S+)*")
_BULLET = re.compile(r"\s*(?:[-*•>]+|[0-9]{1,5}[.)])\s+")
_COMMENT = re.compile(r"\s*(?:#|```|$)|[-=_|+\s]*$")

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FARTHEST_ROW = 100_000
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated\s*=\s*["']([0-9]{1,20})""")
_FAR_CELL = re.compile(rb"""\sr=["'](?:[A-Z]{3,}[0-9]+|[A-Z]+[0-9]{6,})["'][^>/]*>(?!</)""")


class Snippet(NamedTuple):
    """A cell or a line of prose. A cell gets its heading once the header has been found."""

    text: str
    span: Span
    is_number: bool = False  # A workbook stores it as one, so its point is a decimal point.
    heading: str = ""
    key: str = ""  # of the heading, less any unit
    unit: str = ""  # in the heading

    def saying(self, text: str) -> Snippet:
        return self._replace(text=text)


Grid = list[list[Snippet]]


def tidied(text: str) -> str:
    text = _BREAKS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def too_large(path: str) -> DiagnosticError:
    message = f"this has more than {limits.IMPORT_ROWS:,} rows or {limits.IMPORT_COLUMNS} columns"
    return file_error(path, "limit", message, "import it in parts")


def _unreadable(path: str, message: str) -> DiagnosticError:
    return file_error(path, "unreadable", message, "save it as .xlsx, .ods or .csv")


def grid_of(path: str, rows: Iterable[list[Snippet]]) -> Grid:
    """The rows that are not empty, within the limits."""
    grid: Grid = []
    for row in filter(_is_filled, rows):
        if _is_filled(row[limits.IMPORT_COLUMNS :]) or len(grid) > limits.IMPORT_ROWS:
            raise too_large(path)
        if long := next((cell for cell in row if len(cell.text) > limits.VALUE_LENGTH), None):
            message = f"a cell or line may have {limits.VALUE_LENGTH:,} characters"
            raise error_at("limit", message, long.span)
        grid.append(row[: limits.IMPORT_COLUMNS])
    return grid


def _is_filled(row: list[Snippet]) -> bool:
    return any(cell.text for cell in row)


def is_workbook(path: str, data: bytes) -> bool:
    is_zip = data.startswith(b"PK\x03\x04")
    return is_zip or PurePath(path).suffix.lower() in (".xlsx", ".xlsm", ".ods")


def text_of(path: str, data: bytes) -> Source:
    source = decode(path, data)
    if "\0" in source.text:
        raise _unreadable(path, "this is neither text nor a workbook")
    if source.text.count("\n") > 10 * limits.IMPORT_ROWS:
        raise too_large(path)
    return source


def read_table(source: Source, score: Callable[[Iterable[Snippet]], int]) -> Grid | None:
    """Split text in the way that gives a header with the best score. None if it is no table."""
    readers = {each: partial(_delimited, source, each) for each in ",;\t|"}
    readers[" "] = partial(_aligned, source)
    scores = {each: max(map(score, _head(read())), default=0) for each, read in readers.items()}
    if not scores[best := max(scores, key=scores.__getitem__)]:
        best = {".csv": ",", ".tsv": "\t"}.get(PurePath(source.path).suffix.lower(), "")
    return grid_of(source.path, readers[best]()) if best else None


def read_prose(source: Source) -> list[Snippet]:
    """Each line, less any bullet."""
    marked = ((line, _BULLET.match(line.text)) for line in _lines(source))
    lines = (line.within(mark.end(), len(line.text)) if mark else line for line, mark in marked)
    rows = ([Snippet(tidied(line.text), line)] for line in lines)
    return [line for (line,) in grid_of(source.path, rows)]


def _head(rows: Iterator[list[Snippet]]) -> Grid:
    """The first rows, and their first column, where a table on its side has its headings."""
    try:
        head = list(islice(filter(_is_filled, rows), SAMPLED))
    except DiagnosticError:
        return []
    return [*head, [row[0] for row in head if len(row) > 1]]


def _delimited(source: Source, delimiter: str) -> Iterator[list[Snippet]]:
    stream, start = io.StringIO(source.text), 0
    reader = csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if len(cells) > 100 * limits.IMPORT_COLUMNS:
                raise too_large(source.path)
            yield list(_located(Span(source, start, stream.tell()), cells))
            start = stream.tell()
    except csv.Error:
        message = "this row has a cell that is too long, or a quote that is never closed"
        raise error_at("limit", message, Span(source, start, start + 1)) from None


def _located(row: Span, cells: Iterable[str]) -> Iterator[Snippet]:
    """The CSV reader gives no positions, so each cell is looked for after the last."""
    source, at, end = row
    for cell in cells:
        written = cell.strip().partition('"')[0] or cell[:1]
        start = max(source.text.find(written, at, end), at)
        at = min(start + len(cell.strip()), end)
        yield Snippet(tidied(cell), Span(source, start, at))


def _lines(source: Source) -> Iterator[Span]:
    start = 0
    for line in io.StringIO(source.text):
        if not _COMMENT.match(line):
            yield Span(source, start, start + len(line.rstrip()))
        start += len(line)


def _aligned(source: Source) -> Iterator[list[Snippet]]:
    """Columns lined up with spaces. In a short row, a cell goes under the nearest heading."""
    middles: list[int] = []
    for line in _lines(source):
        found = list(islice(_ALIGNED.finditer(line.text), limits.IMPORT_COLUMNS + 1))
        row = [Snippet(tidied(each[0]), line.within(*each.span())) for each in found]
        if len(found) >= len(middles):
            middles = [sum(each.span()) for each in found]
        elif len(found) > 1 or found[0].start():
            placed = [Snippet("", line)] * len(middles)
            for match, cell in zip(found, row, strict=True):
                gaps = [abs(middle - sum(match.span())) for middle in middles]
                column = gaps.index(min(gaps)) if match.start() else 0
                placed[column] = cell.saying(f"{placed[column].text} {cell.text}".strip())
            row = placed
        yield row


def read_workbook(path: str, data: bytes) -> Iterator[Grid]:
    """The visible sheets of an .xlsx or .ods file."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:  # It is compiled, so a browser lacks it.
        message = "workbooks cannot be read here"
        raise file_error(path, "unreadable", message, "save it as .csv") from None
    try:
        if _unpacks_too_large(data):
            raise too_large(path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            height, width = sheet.end or (0, 0)
            if height * width > limits.IMPORT_ROWS * limits.IMPORT_COLUMNS:
                raise too_large(path)
            label = path if name == names[0] else f"{path} ({name})"
            yield grid_of(path, _sheet_rows(label, sheet.to_python(skip_empty_area=False)))
    except (CalamineError, *_DAMAGED):
        raise _unreadable(path, "this is not a workbook that can be read") from None


def _unpacks_too_large(data: bytes) -> bool:
    """A small archive may hold a vast sheet, and the reader makes room for every empty cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith(".xml")]
        is_vast = sum(each.file_size for each in parts) > limits.FILE_BYTES
        return is_vast or any(_has_far_cell(archive.read(each)) for each in parts)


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
    source = Source(path, "\n".join(" | ".join(text for text, _ in row) for row in rows))
    start = 0
    for row in rows:
        *starts, end = accumulate((len(text) + len(" | ") for text, _ in row), initial=start)
        cells = zip(row, starts, strict=True)
        yield [Snippet(text, Span(source, n, n + len(text)), number) for (text, number), n in cells]
        start = max(start, end - len(" | ")) + 1


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and isfinite(value):
        return exact(value)
    if isinstance(value, time):  # `2:20`, a rate of fire
        return f"{value.hour}:{value.minute:02}"
    return date.isoformat(value) if isinstance(value, date) else tidied(str(value))
