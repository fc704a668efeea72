"""Stat blocks as plain text, 100 columns wide."""

from __future__ import annotations

import marshal
from collections.abc import Iterable, Iterator
from functools import lru_cache
from textwrap import wrap

import jinja2

from vdesign import cache, resources
from vdesign.designs.results import Design
from vdesign.render.sheet import Column, Detail, Sheet, sheet_of
from vdesign.render.terminal import printable

WIDTH = 100
_GAP = "  "


def render_text(designs: Iterable[Design]) -> str:
    sheets = map(sheet_of, designs)
    return _template().render(sheets=sheets, fill=_fill, table=_table, details=_details)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
    text = (resources.folder("templates") / "blocks.txt.jinja").read_text(encoding="utf-8")
    code = cache.cached(lambda: marshal.dumps(environment.compile(text)), jinja2.__version__, text)
    return jinja2.Template.from_code(environment, marshal.loads(code), environment.globals)


@lru_cache(maxsize=1024)
def _fill(text: str, indent: str = "") -> str:
    text = printable(text)
    return text if len(text) <= WIDTH else "\n".join(wrap(text, WIDTH, subsequent_indent=indent))


def _table(sheet: Sheet) -> str:
    """A header and a row for each line. Columns that do not fit go on below."""
    names = [_padded(Column("", "Ammo", False, sheet.rounds))] if sheet.rounds else []
    bands = [list(names)]
    room = left = WIDTH - sum(len(name[0] + _GAP) for name in names)
    for column in map(_padded, sheet.columns):
        if len(column[0]) > left:
            bands.append(list(names))
            left = room
        bands[-1].append(column)
        left -= len(column[0] + _GAP)
    rows = (_GAP.join(row).rstrip() for band in bands for row in zip(*band, strict=True))
    return "\n".join(map(_fill, rows))


def _padded(column: Column) -> list[str]:
    """The label and the cells. A figure that all lines share is printed once."""
    first, *others = column.cells
    if others and others.count(first) == len(others):
        others = [""] * len(others)
    texts = [column.label, first, *others]
    size = max(map(len, texts))
    return [text.rjust(size) if column.numeric else text.ljust(size) for text in texts]


def _details(owner: str, details: list[Detail]) -> str:
    return "\n".join(map(_fill, _flow(f"{owner}: " if owner else "", details)))


def _flow(line: str, details: list[Detail]) -> Iterator[str]:
    """Break lines between figures, never within one."""
    separator = ""
    for _, label, text in details:
        if len(line) + len(label) + len(text) + 4 > WIDTH:
            yield f"{line};"
            line, separator = "  ", ""
        line, separator = f"{line}{separator}{label} {text}", "; "
    yield f"{line}."
