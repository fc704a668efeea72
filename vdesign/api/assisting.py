"""What an editor asks of the files that it has open: hover, completion, figures and layout."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from textwrap import fill

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.source import Span
from vdesign.design.results import Design
from vdesign.editing.completion import complete as complete
from vdesign.editing.document import OpenFile as OpenFile
from vdesign.editing.formatter import formatted
from vdesign.editing.highlighting import LEGEND as LEGEND
from vdesign.editing.highlighting import classified
from vdesign.editing.referents import described, referent_at
from vdesign.editing.session import Session as Session
from vdesign.editing.session import path_on_disk as path_on_disk
from vdesign.render.terminal import WIDTH
from vdesign.render.text import render_text
from vdesign.sheet.sheet import sheet_of
from vdesign.syntax.designs import Draft

# Damage, weight and cost. Ordnance is weighed and priced by the shot.
_HEADLINE = (("damage",), ("weight", "wps"), ("cost", "cps"))
_MOST_MEMBERS = 30


def hover(file: OpenFile, offset: int) -> tuple[Span, str] | None:
    """The name at an offset, and plain text about it, to be shown in a fixed-width font."""
    if not (referent := referent_at(file, offset)):
        return None
    if isinstance(referent.target, Draft):
        text = _stat_block(file.catalog.designs(referent.target))
    else:
        lines = filter(None, described(referent.target))
        text = "\n".join(fill(line, WIDTH, subsequent_indent="    ") for line in lines)
    return (referent.mention, text) if text else None


def definition(file: OpenFile, offset: int) -> Span | None:
    referent = referent_at(file, offset)
    return referent.definition if referent else None


def headlines(file: OpenFile, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Where each legal design's body starts, if between two offsets, and its main figures."""
    for draft in file.drafts:
        designs = start <= draft.body_start <= end and file.catalog.designs(draft)
        if designs and (label := _headline(designs)):
            yield draft.body_start, label


def colored(file: OpenFile) -> Iterator[tuple[Span, str]]:
    return classified(file.source, file.words)


def tidied(file: OpenFile) -> str:
    """The canonical text or, while it has syntax errors, the text as it is."""
    with suppress(DiagnosticError):
        return formatted(file.catalog, file.module)
    return file.source.text


def _headline(designs: list[Design]) -> str:
    """`7d · 72.6 lb · $1,089`, of a design's first line; or the size of a family."""
    if designs[0].membership:
        return f"{len(designs):,} legal"
    firsts = ((each.stat, each.cells[0]) for each in sheet_of(designs[0]).figures)
    figures = {stat: str(cell) for stat, cell in firsts if cell.value is not None}
    found = (next(filter(None, map(figures.get, stats)), "") for stats in _HEADLINE)
    return " · ".join(filter(None, found))


def _stat_block(designs: list[Design]) -> str:
    text = render_text(designs[:_MOST_MEMBERS]).strip()
    more = len(designs) - _MOST_MEMBERS
    return f"{text}\n... and {more:,} more members" if more > 0 else text
