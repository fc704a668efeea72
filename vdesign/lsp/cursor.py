"""Where in a design the cursor is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from vdesign.base.source import Span
from vdesign.lsp.documents import Document
from vdesign.syntax.designs import Draft, Line

_ITEM_SEPARATOR = re.compile(r",\s*|\s+or\s+|\s*(?:\.{2,}|…)\s*", re.IGNORECASE)


def covers(span: Span | None, offset: int) -> bool:
    """A cursor just past the end still counts."""
    return span is not None and span.start <= offset <= span.end


def draft_at(document: Document, offset: int) -> Draft | None:
    """A design with no closing brace goes on until the next one."""
    return _among(document.module.file.drafts, offset)


def entry_at(draft: Draft, offset: int) -> Draft | None:
    return _among(draft.entries, offset)


def _among(drafts: Sequence[Draft], offset: int) -> Draft | None:
    index = bisect_right(drafts, offset, key=lambda draft: draft.start)
    draft = drafts[index - 1] if index else None
    return draft if draft and (draft.end is None or offset < draft.end) else None


def line_at(draft: Draft, offset: int) -> Line | None:
    """The line that the cursor is in, or that typing would add to."""
    for line in (*draft.fields, *draft.clauses, *draft.strays):
        if line.start <= offset and not line.source.text[line.span.end : offset].strip(" \t"):
            return line
    return None


def item_at(value: Span, offset: int) -> Span:
    """The value of a list, the alternative or the end of a range that the cursor is in."""
    value = value._replace(end=max(value.end, offset))
    start, end = value.start, value.end
    for separator in _ITEM_SEPARATOR.finditer(value.source.text, value.start, value.end):
        if offset <= separator.start():
            end = separator.start()
            break
        start = min(separator.end(), offset)
    item = Span(value.source, start, end)
    return item._replace(start=min(end - len(item.text.lstrip()), offset))
