"""Reference pages: headings, paragraphs and tables, as text or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from textwrap import wrap
from typing import NamedTuple

from vdesign.render.terminal import WIDTH, printable

_GAP = "  "
_MARKUP = re.compile(r"[\\`*_|<>\[\]$&~#]")


class Heading(NamedTuple):
    text: str
    level: int = 1


class Listing(NamedTuple):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Verbatim(NamedTuple):
    text: str


Block = Heading | Listing | Verbatim | str


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join("".join(f"{line.rstrip()}\n" for line in _text(block)) for block in blocks)


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n".join("".join(f"{line}\n" for line in _markdown(block)) for block in blocks)


def _text(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield from (printable(block.text), "=-"[block.level > 1] * min(len(block.text), WIDTH))
    elif isinstance(block, Verbatim):
        yield from (f"  {printable(line)}" for line in block.text.splitlines())
    elif isinstance(block, Listing):
        rows = [tuple(map(printable, row)) for row in _filled(block)]
        widths = _fitted([max(map(len, column)) for column in zip(*rows, strict=True)])
        for row in rows:
            cells = (wrap(c, w, break_on_hyphens=False) for c, w in zip(row, widths, strict=True))
            for pieces in zip_longest(*cells, fillvalue=""):
                yield _GAP.join(map(str.ljust, pieces, widths))
    else:
        yield from wrap(printable(block), WIDTH, break_on_hyphens=False)


def _fitted(widths: list[int]) -> list[int]:
    """Narrow the widest columns until all fit."""
    widths = [min(width, WIDTH) for width in widths]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > WIDTH:
        widths[widths.index(max(widths))] -= 1
    return widths


def _markdown(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"{'#' * block.level} {_escaped(block.text)}"
    elif isinstance(block, Verbatim):
        yield from (f"    {printable(line)}" for line in block.text.splitlines())
    elif isinstance(block, Listing):
        header, *rows = (list(map(_escaped, row)) for row in _filled(block))
        yield from (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    else:
        yield _escaped(block)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _filled(table: Listing) -> list[tuple[str, ...]]:
    """The header and rows, less any column that is empty."""
    columns = zip(table.header, *table.rows, strict=True)
    return list(zip(*(column for column in columns if any(column[1:])), strict=True))
