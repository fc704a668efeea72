"""Tables, pages and stat blocks as Markdown with pipe tables, for wikis and forums."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from vdesign.base.tables import Block, Column, Heading, Table, Verbatim
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.terminal import one_line, printable
from vdesign.render.text import appendix
from vdesign.sheet.family import sheets_of
from vdesign.sheet.sheet import SECRET, Sheet, footnotes

# Markup anywhere in a line, including emoji, mentions, mathematics and a CI log's commands.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$@{}]|:(?=:|[\w+-]+:)")
# Markup only at the start of a line, such as the point after a list's number.
_OPENING = re.compile(r"[-+=]|\d+([.)])(?= |$)")


def render_markdown(designs: Sequence[Design], options: Options = PLAIN) -> str:
    blocks = [_block(Heading(options.title))]
    for sheet in sheets_of(designs, options.metric):
        blocks += _stat_block(sheet, 2)
    if working := appendix(designs, options):
        blocks.append(_block(Heading("Working", 2)))
    for title, trees in working:
        blocks += _block(Heading(title, 3)), _block(Verbatim("".join(trees)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


@lru_cache(maxsize=4096)
def escaped(text: str) -> str:
    """Text that shows as it is, at the start of a line or anywhere else."""
    text = _MARKUP.sub(lambda found: f"\\{found[0]}", one_line(text).strip())
    if opening := _OPENING.match(text):
        return f"{text[: opening.end() - 1]}\\{text[opening.end() - 1 :]}"
    return text


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {escaped(block.text)}"
    if isinstance(block, Verbatim):
        return "\n".join(f"    {printable(line)}" for line in block.text.splitlines())
    return _table(block) if isinstance(block, Table) else escaped(block)


def _stat_block(sheet: Sheet, level: int) -> Iterator[str]:
    yield _block(Heading(sheet.name, level))
    if sheet.badge:
        yield f"**{escaped(sheet.badge)}**"
    yield from map(escaped, sheet.prose)
    if sheet.summary:
        yield f"*{escaped(str(sheet.summary))}*"
    yield _table(sheet.table)
    yield "; ".join(map(_detail, sheet.shared))
    yield from map(_table, filter(None, (sheet.by_line(), *sheet.tables)))
    yield "\n".join([f"- {escaped(sentence)}" for sentence in sheet.sentences()])
    yield from (f"> **{SECRET}:** {escaped(secret)}" for secret in sheet.secrets)
    yield escaped(" ".join([f"Rules: {sheet.design.rules_title}.", *footnotes(sheet)]))
    for part in sheet.parts:
        yield from _stat_block(part, 3)


def _table(table: Table) -> str:
    rows = zip(*map(_column, table.columns), strict=True)
    title = f"**{escaped(table.title)}**\n\n" if table.title else ""
    return title + "\n".join([f"| {' | '.join(row)} |" for row in rows])


@lru_cache(maxsize=4096)
def _column(column: Column) -> list[str]:
    rule = "---:" if column.is_numeric else "---"
    return [escaped(column.heading), rule, *map(escaped, column.texts)]


@lru_cache(maxsize=4096)
def _detail(column: Column) -> str:
    return f"**{escaped(column.label)}** {escaped(str(column.cells[0]))}"
