"""Open a workbook, delimited text, Markdown or plain text, as grids of cells and lines of prose."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PurePath

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.host import decode
from vdesign.base.source import Source, Span
from vdesign.importing.grids import (
    Grid,
    Snippet,
    check_length,
    filled,
    tidied,
    too_many_rows,
    unreadable,
)
from vdesign.importing.workbooks import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_DELIMITED = (".csv", ".tsv")
_DELIMITERS = ",;\t|"
_SAMPLED = 50  # rows in which a header is looked for
_ALIGNED = re.compile(r"\S+(?: \S+)*")
_BULLET = re.compile(r"\s*(?:[-*•>]+|[0-9]{1,5}[.)])\s+")
_COMMENT = re.compile(r"\s*(?:#|```|$)|[-=_|+\s]*$")


# How many of some cells are headings that the rules know.
HeaderScore = Callable[[Iterable[str]], int]


def open_document(path: str, data: bytes, score: HeaderScore) -> list[Grid | Snippet]:
    suffix = PurePath(path).suffix.lower()
    if suffix in _WORKBOOKS or data.startswith(b"PK\x03\x04"):
        return list(read_workbook(path, data))
    source = decode(path, data)
    if "\0" in source.text:
        raise unreadable(path, "this is neither text nor a workbook")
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
        return [filled(path, rows)]
    if suffix in _DELIMITED:
        return [filled(path, _delimited(source, "\t" if suffix == ".tsv" else ","))]
    return list(_prose(source))


def _head(rows: Iterator[list[Snippet]]) -> Grid:
    """The first rows, and their first column, where a table on its side has its headings."""
    try:
        head = list(islice((row for row in rows if any(e.text for e in row)), _SAMPLED))
    except DiagnosticError:
        return []
    return [*head, [row[0] for row in head if len(row) > 1]]


def _delimited(source: Source, delimiter: str) -> Iterator[list[Snippet]]:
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


def _located(row: Span, cells: Iterable[str]) -> Iterator[Snippet]:
    """The reader gives no positions, so each cell is looked for after the last."""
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
    """Columns lined up with spaces. In a short row, a cell goes under the heading nearest it."""
    middles: list[int] = []
    for line in _lines(source):
        cells = list(islice(_ALIGNED.finditer(line.text), limits.IMPORT_COLUMNS + 1))
        row = [Snippet(tidied(each[0]), line.within(*each.span())) for each in cells]
        if len(cells) >= len(middles):
            middles = [sum(each.span()) for each in cells]
        elif len(cells) > 1 or cells[0].start():
            placed = [Snippet("", line)] * len(middles)
            for cell, entry in zip(cells, row, strict=True):
                gaps = [abs(middle - sum(cell.span())) for middle in middles]
                column = gaps.index(min(gaps)) if cell.start() else 0
                placed[column] = entry._replace(text=f"{placed[column].text} {entry.text}".strip())
            row = placed
        yield row


def _prose(source: Source) -> Iterator[Snippet]:
    for number, line in enumerate(_lines(source)):
        if number == limits.IMPORT_ROWS:
            raise too_many_rows(source.path)
        bullet = _BULLET.match(line.text)
        line = line.within(bullet.end() if bullet else 0, line.end - line.start)
        yield check_length(Snippet(tidied(line.text), line))
