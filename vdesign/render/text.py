"""Tables, pages and stat blocks as plain text, 100 columns wide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat, zip_longest

from vdesign.base.tables import Block, Column, Heading, Table, Verbatim, banded, is_narrow, width
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.metrics import has_figures
from vdesign.render.terminal import WIDTH, printable
from vdesign.sheet.family import sheets_of
from vdesign.sheet.sheet import SECRET, Sheet, footnotes, with_parts

_GAP = "  "


def render_text(designs: Sequence[Design], options: Options = PLAIN) -> str:
    blocks = list(map(_stat_block, sheets_of(designs, options.metric)))
    for title, trees in appendix(designs, options):
        blocks.append(f"Working: {printable(title)}\n{''.join(trees)}\n")
    return "".join(blocks)


def appendix(designs: Sequence[Design], options: Options) -> list[tuple[str, list[str]]]:
    """The derivations that `--working` adds to a document of any format."""
    if not options.working:
        return []
    from vdesign.render.working import derivations  # It loads the compiler.

    return derivations(with_parts(designs))


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join("".join(f"{line.rstrip()}\n" for line in _lines(block)) for block in blocks)


def _lines(block: Block) -> list[str]:
    if isinstance(block, Heading):
        return [printable(block.text), "=-"[block.level > 1] * min(len(block.text), WIDTH)]
    if isinstance(block, Verbatim):
        return [_GAP + printable(line) for line in block.text.splitlines()]
    return table_lines(block) if isinstance(block, Table) else wrapped(block)


def _stat_block(sheet: Sheet) -> str:
    badge = f" [{sheet.badge}]" if sheet.badge else ""
    lines = wrapped(f"{sheet.name} ({sheet.design.rules_title}){badge}")
    for text in (*sheet.prose, str(sheet.summary)):
        lines += wrapped(text)
    # Players know the units of the book's columns, but not of metric ones or a family's others.
    units = sheet.metric or bool(sheet.members)
    table = sheet.table
    lines += _rows(list(map(_stat_column, table.columns, repeat(units))), WIDTH, table)
    if details := "; ".join(map(_detail, sheet.shared)):
        lines += wrapped(details.removesuffix(".") + ".", _GAP, joint="; ")
    for further in filter(None, (sheet.by_line(), *sheet.tables)):
        lines += table_lines(further)
    for sentence in sheet.sentences():
        lines += wrapped(f"- {sentence}", _GAP)
    for secret in sheet.secrets:
        lines += wrapped(f"{SECRET}: {secret}", _GAP)
    lines += footnotes(sheet)
    return "\n".join(lines) + "\n\n" + "".join(map(_stat_block, sheet.parts))


@lru_cache(maxsize=4096)
def _stat_column(column: Column, units: bool) -> list[str]:
    """A figure that all lines share is printed once."""
    texts = column.texts
    if len(texts) > 1 and not column.lead and texts.count(texts[0]) == len(texts):
        texts[1:] = [""] * (len(texts) - 1)
    return _padded([column.heading if units else column.label, *texts], column.is_numeric)


@lru_cache(maxsize=4096)
def _detail(column: Column) -> str:
    return f"{column.label} {column.cells[0]!s}"


def table_lines(table: Table, room: int = WIDTH) -> list[str]:
    """Any title, the headings and the rows."""
    if table.title:
        rows = table_lines(table._replace(title=""), room - len(_GAP))
        return [*wrapped(f"{table.title}:"), *(_GAP + row for row in rows)]
    is_data = bool(table.leads)  # A table with unnamed rows is prose, as in the reference.
    padded = []
    for column in table.columns:
        right = column.is_numeric or (is_data and not column.lead and has_figures(column))
        padded.append(_padded([column.heading, *column.texts], right))
    return _rows(padded, room, table if is_data else None)


def _rows(padded: list[list[str]], room: int, table: Table | None = None) -> list[str]:
    """Join padded columns. If they are too wide, `table` goes on below; without it, cells wrap."""
    rows = list(map(_GAP.join, zip(*padded, strict=True)))
    if not rows or width(rows[0]) <= room:
        return list(map(str.rstrip, rows))
    if not table:
        return list(_narrowed(padded, room))
    bands = banded(table, [width(column[0]) + len(_GAP) for column in padded], room + len(_GAP))
    return [row for band in bands for row in _rows([padded[at] for at in band], room)]


def _narrowed(padded: list[list[str]], room: int) -> Iterator[str]:
    """Wrap the widest columns until all fit."""
    widths = [min(width(column[0]), room) for column in padded]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    for row in zip(*padded, strict=True):
        cells = (
            [cell] if width(cell) == size else wrapped(cell.strip(), room=size)
            for cell, size in zip(row, widths, strict=True)
        )
        for pieces in zip_longest(*cells, fillvalue=""):
            yield _GAP.join(map(_pad, pieces, widths)).rstrip()


def _padded(texts: list[str], right: bool) -> list[str]:
    whole = "".join(texts)
    if is_narrow(whole) and printable(whole) == whole:
        return list(map(str.rjust if right else str.ljust, texts, repeat(max(map(len, texts)))))
    texts = list(map(printable, texts))
    size = max(map(width, texts))
    return [_pad(text, size, right) for text in texts]


def _pad(text: str, size: int, right: bool = False) -> str:
    padding = " " * (size - width(text))
    return padding + text if right else text + padding


def wrapped(text: str, indent: str = "", room: int = WIDTH, joint: str = " ") -> list[str]:
    """Printable lines, broken after a joint if they can be.

    `textwrap` would take longer than all the rest of a stat block.
    """
    text = printable(text)
    if len(text) <= room:
        return [text] if text else []
    lines, start, margin = [], 0, ""
    while len(text) > (end := start + room - len(margin)):
        if (place := text.rfind(joint, start + 1, end + 1)) >= 0:
            end = place + len(joint)
        elif (place := text.rfind(" ", start + 1, end + 1)) >= 0:
            end = place + 1
        lines.append(margin + text[start:end].rstrip())
        start, margin = end, indent
    return [*lines, margin + text[start:]] if start < len(text) else lines
