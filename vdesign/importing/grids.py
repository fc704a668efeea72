"""The cells of a table as its source has them, each with its place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.host import file_error
from vdesign.base.source import Span

_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xad]")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# What keeps a spreadsheet from taking text for a date or a formula.
_GUARDED = re.compile(r"""="([^"]*)"|'([-=+@＝＋－＠].*)""")


class Snippet(NamedTuple):
    """The text of a cell, or a line of prose, and where it stands."""

    text: str
    span: Span
    is_number: bool = False  # A workbook stores it as one, so its point is a decimal point.


Grid = list[list[Snippet]]


def tidied(text: str) -> str:
    text = _BREAKS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def too_many_rows(path: str) -> DiagnosticError:
    message = f"this has more than {limits.IMPORT_ROWS:,} rows or {limits.IMPORT_COLUMNS} columns"
    return file_error(path, "limit", message, "import it in parts")


def unreadable(path: str, message: str) -> DiagnosticError:
    return file_error(path, "unreadable", message, "save it as .xlsx, .ods or .csv")


def check_length(snippet: Snippet) -> Snippet:
    if len(snippet.text) > limits.VALUE_LENGTH:
        message = f"a cell or line may have {limits.VALUE_LENGTH:,} characters"
        raise error_at("limit", message, snippet.span)
    return snippet


def filled(path: str, rows: Iterable[list[Snippet]]) -> Grid:
    """The rows that are not empty."""
    grid: Grid = []
    for row in rows:
        if (
            any(entry.text for entry in row[limits.IMPORT_COLUMNS :])
            or len(grid) > limits.IMPORT_ROWS
        ):
            raise too_many_rows(path)
        for entry in row:
            check_length(entry)
        if any(entry.text for entry in row):
            grid.append(row[: limits.IMPORT_COLUMNS])
    return grid
