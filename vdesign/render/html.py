"""Documents as one self-contained HTML file, and single sheets to embed in other pages.

The templates lay out a page. Tables and figures, which are most of it and repeat from design to
design, are written here and remembered.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import repeat
from math import ceil
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from vdesign.base import resources
from vdesign.base.tables import Block, Column, Table
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.handout import handout_of, page_of
from vdesign.render.metrics import extent
from vdesign.render.terminal import one_line
from vdesign.sheet.family import sheets_of
from vdesign.sheet.sheet import SECRET, Sheet

_STEP, _WIDEST = 5, 150  # ems; common.css has a class for each width
_UPRIGHT = 75  # A wider table turns a printed page on its side.
_UNSAFE = re.compile(r"""[^ -~]|[&<>"']""")
_MACROS = "chart", "gridlines", "axis", "boxes"
_LONG = 30  # characters of a cell, above which it wraps


def render_html(designs: Sequence[Design], options: Options, site: object = None) -> str:
    return fill(options.layout, options, doc=handout_of(designs, options), site=site)


def render_fragment(designs: Sequence[Design], metric: bool = False) -> str:
    """An `article` for each design or family, with no style or script of its own.

    Each names its design in `data-design`, and its figures carry `data-stat` and `data-line`.
    """
    return fill("articles", PLAIN, pages=map(page_of, sheets_of(designs, metric)))


def as_html(blocks: Iterable[Block], options: Options = PLAIN, site: object = None) -> str:
    return fill("page", options, blocks=[(type(each).__name__, each) for each in blocks], site=site)


def fill(template: str, options: Options, **data: object) -> str:
    return _environment().get_template(f"{template}.html.jinja").render(data, options=options)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.folder("templates") / "html"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    # Jinja calls a filter directly, but a function or a macro through several layers.
    filters = table, headings, rows, width_class, is_wide, pairs, run_in, stats
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"secrets_heading": SECRET, "widths": range(_STEP, _WIDEST + 1, _STEP)}
    environment.filters |= {"percent": "{:.2%}".format, "words": str}
    environment.filters |= {name: _remembered(name) for name in _MACROS}
    return environment


def _remembered(name: str) -> Callable[[Any], Any]:
    """One of the macros of parts.html.jinja."""

    @lru_cache(maxsize=4096)
    def expand(value: Any) -> Any:
        return getattr(_parts(), name)(value)

    return expand


@cache
def _parts() -> Any:
    return _environment().get_template("parts.html.jinja").module


class _Form(NamedTuple):
    """A column's markup, less its figures."""

    heading: str
    opening: str  # of a cell's tag
    closing: str


class _Markup(NamedTuple):
    heading: str
    width: float
    cells: list[str]


def stats(sheet: Sheet) -> Markup:
    others = map(_table, filter(None, (sheet.by_line(), *sheet.tables)))
    return Markup("\n".join([_table(sheet.table), _pairs(sheet.shared, True), *others]))


def table(table: Table) -> Markup:
    return _cached_table(table.title, *table.columns)


@lru_cache(maxsize=1024)
def _cached_table(title: str, *columns: Column) -> Markup:
    return Markup(_table(Table(columns, title)))


def _table(table: Table) -> str:
    if not table.columns:
        return ""
    headings, widths, cells = zip(*map(_column, table.columns), strict=True)
    caption = f"<caption>{_escaped(table.title)}</caption>" if table.title else ""
    rows = "</tr>\n<tr>".join(map("".join, zip(*cells, strict=True)))
    return (
        f'<div class="scroll {_width_class(sum(widths))}"><table>{caption}\n'
        f"<thead><tr>{''.join(headings)}</tr></thead>\n<tbody><tr>{rows}</tr></tbody></table></div>"
    )


def headings(table: Table) -> Markup:
    return Markup("".join(_column(each).heading for each in table.columns))


def rows(table: Table, listings: Sequence[slice]) -> list[Markup]:
    """Runs of rows under one heading, each with its lines counted from 0."""
    lines = [line for run in listings for line in range(run.stop - run.start)]
    columns = (_cells(each, _form_of(each, extent(each).right), lines) for each in table.columns)
    every = [f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)]
    return [Markup("\n".join(every[run])) for run in listings]


def width_class(table: Table) -> str:
    return _width_class(_width(table))


def is_wide(table: Table) -> bool:
    return _width(table) > _UPRIGHT


def _width(table: Table) -> float:
    return sum([each.width for each in map(_column, table.columns)])


def _width_class(ems: float) -> str:
    return f"w{min(_WIDEST, _STEP * ceil(ems / _STEP))}"


@lru_cache(maxsize=4096)
def _column(column: Column) -> _Markup:
    width, right = extent(column)
    form = _form_of(column, right)
    return _Markup(form.heading, width, _cells(column, form, range(len(column.cells))))


def _form_of(column: Column, right: bool) -> _Form:
    return _form(column.stat, column.label, column.unit, column.lead, right)


@lru_cache(maxsize=512)
def _form(stat: str, label: str, unit: str, lead: bool, right: bool) -> _Form:
    """On a narrow screen there are no headings, and each cell shows its `data-label`."""
    style, label, unit = ' class="number"' * right, _escaped(label), _escaped(unit)
    heading = f'<th scope="col"{style}>{label}{f" <small>{unit}</small>" * bool(unit)}</th>'
    attributes = f'{style} data-label="{label}{f" ({unit})" * bool(unit)}"'
    if lead:
        return _Form(heading, f'<th scope="row"{attributes}', "</th>")
    return _Form(
        heading, f"<td{attributes}" + f' data-stat="{_escaped(stat)}"' * bool(stat), "</td>"
    )


def _cells(column: Column, form: _Form, lines: Iterable[int]) -> list[str]:
    cells, (_, opening, closing) = [], form
    for line, cell, text in zip(lines, column.cells, column.texts, strict=True):
        traits = " data-empty" if cell.value is None else " data-long" if len(text) > _LONG else ""
        if cell.order is not None:
            traits += f' data-order="{cell.order:.9g}"'
        cells.append(f'{opening} data-line="{line}"{traits}>{_escaped(text)}{closing}')
    return cells


def pairs(columns: Iterable[Column]) -> Markup:
    return Markup(_pairs(columns, False))


def _pairs(columns: Iterable[Column], are_stats: bool) -> str:
    items = "\n".join(map(_pair, columns, repeat(are_stats)))
    return items and f'<dl class="pairs">\n{items}\n</dl>'


@lru_cache(maxsize=4096)
def _pair(column: Column, is_stat: bool) -> str:
    opening = _term(column.label, column.stat * is_stat)
    return f"{opening}{_escaped(str(column.cells[0]))}</dd></div>"


@lru_cache(maxsize=512)
def _term(label: str, stat: str) -> str:
    attributes = f' data-stat="{_escaped(stat)}" data-line="0"' * bool(stat)
    return f"<div><dt>{_escaped(label)}</dt><dd{attributes}>"


def run_in(columns: Iterable[Column], line: int = 0) -> Markup:
    return Markup(
        "; ".join(
            f'<b>{_escaped(each.label)}</b> <span data-stat="{_escaped(each.stat)}" '
            f'data-line="{line}">{_escaped(str(each.cells[0]))}</span>'
            for each in columns
        )
    )


def _escaped(text: str) -> str:
    return escape(one_line(text)) if _UNSAFE.search(text) else text
