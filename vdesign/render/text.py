"""Stat blocks as plain text, 100 columns wide."""

from __future__ import annotations

import marshal
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import repeat
from textwrap import wrap

import jinja2

from vdesign.base import cache, resources
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.terminal import WIDTH, printable
from vdesign.sheet.parts import with_parts
from vdesign.sheet.sheet import ESTIMATE_NOTE, Detail, Sheet, Table, sheets_of

_GAP = "  "


def render_text(designs: Sequence[Design], options: Options = PLAIN) -> str:
    metric = options.metric
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
    # Jinja calls a filter directly, but a function through several layers.
    environment.filters |= {"fill": _fill, "figures": partial(_figures, metric)}
    text = (resources.folder("templates") / "blocks.txt.jinja").read_text(encoding="utf-8")
    code = cache.cached(lambda: marshal.dumps(environment.compile(text)), jinja2.__version__, text)
    template = jinja2.Template.from_code(environment, marshal.loads(code), environment.globals)
    sheets = _with_parts(sheet for _, sheet in sheets_of(designs, metric))
    text = template.render(sheets=sheets, estimate_note=ESTIMATE_NOTE)
    if options.working:
        from vdesign.render.appendix import appendix_text

        text += appendix_text(with_parts(designs))
    return text


def _with_parts(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    for sheet in sheets:
        yield sheet
        if sheet.parts:
            yield from _with_parts(sheet.parts)


def _fill(text: str, indent: str = "") -> str:
    text = printable(text)
    if len(text) <= WIDTH:
        return text
    # Nearly all that is too long takes two lines, and `wrap` is slow.
    first, _, _ = text[: WIDTH + 1].rpartition(" ")
    second = indent + text[len(first) :].lstrip()
    if first.strip() and len(second) <= WIDTH:
        return f"{first.rstrip()}\n{second}"
    return "\n".join(wrap(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False))


def _figures(metric: bool, sheet: Sheet) -> str:
    """The table, the details and any further tables."""
    # Players know the units of the book's columns, but not of metric ones or a family's others.
    if metric or sheet.open_inputs:
        sheet.columns = [
            column._replace(label=f"{column.label} ({column.unit})") if column.unit else column
            for column in sheet.columns
        ]
    leads = [_padded(label, right, cells) for _, label, right, cells, _ in sheet.leads]
    columns = [
        _shared_once(label, right, tuple(cells)) for _, label, right, cells, _ in sheet.columns
    ]
    lines = _bands(leads, columns)
    for owners, details in sheet.detail_groups:
        lines += _flow(f"{', '.join(owners)}: " if owners else "", details)
    for table in sheet.tables:
        lines += _titled(table)
    whole = "".join(lines)
    plain = printable(whole) == whole and max(map(len, lines), default=0) <= WIDTH
    return "\n".join(lines if plain else map(_fill, lines))


def _titled(table: Table) -> list[str]:
    lead, *others = (
        _padded(label, False, cells)
        for label, *cells in zip(table.header, *table.rows, strict=True)
    )
    return [f"{table.title}:", *(_GAP + row for row in _bands([lead], others, WIDTH - len(_GAP)))]


def _bands(
    leads: list[tuple[str, ...]], columns: list[tuple[str, ...]], width: int = WIDTH
) -> list[str]:
    """A header and a row for each line. Columns that do not fit go on below."""
    rows = list(map(_GAP.join, zip(*leads, *columns, strict=True)))
    if not rows or len(rows[0]) <= width:
        return list(map(str.rstrip, rows))
    bands = [band := list(leads)]
    room = left = width - sum(len(lead[0]) + len(_GAP) for lead in leads)
    for column in columns:
        size = len(column[0])
        if size > left and left < room:
            bands.append(band := list(leads))
            left = room
        band.append(column)
        left -= size + len(_GAP)
    return [_GAP.join(row).rstrip() for band in bands for row in zip(*band, strict=True)]


@lru_cache(maxsize=8192)
def _shared_once(label: str, right: bool, cells: tuple[str, ...]) -> tuple[str, ...]:
    """A figure that all lines share is printed once."""
    if cells.count(cells[0]) == len(cells):
        cells = (cells[0],) + ("",) * (len(cells) - 1)
    return _padded(label, right, cells)


def _padded(label: str, right: bool, cells: Iterable[str]) -> tuple[str, ...]:
    texts = (label, *cells)
    return tuple(map(str.rjust if right else str.ljust, texts, repeat(max(map(len, texts)))))


def _flow(line: str, details: list[Detail]) -> Iterator[str]:
    """Break lines between figures, never within one."""
    separator = ""
    for _, label, text in details:
        if separator and len(line) + len(label) + len(text) + 4 > WIDTH:
            yield f"{line};"
            line, separator = "  ", ""
        line, separator = f"{line}{separator}{label} {text}", "; "
    yield line if line.endswith(".") else f"{line}."
