"""Documents as one self-contained HTML file, and single sheets to embed in other pages.

The templates lay out a page. Tables and figures, which are most of it and repeat from design to
design, are written here and remembered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from html import escape
from math import ceil
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from vdesign.base import resources
from vdesign.base.tables import Block, Cell, Column, Table
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN, Options
from vdesign.render.handout import handout_of, page_of
from vdesign.render.metrics import extent
from vdesign.render.plain import one_line
from vdesign.sheet.family import sheets_of
from vdesign.sheet.sheet import SECRET, Sheet

_STEP, _WIDEST = 5, 150  # ems; common.css has a class for each width
_UPRIGHT = 75  # A wider table turns a printed page on its side.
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


class _Markup(NamedTuple):
    heading: str
    width: float
    cells: list[str]


def stats(sheet: Sheet) -> Markup:
    others = map(table, filter(None, (sheet.by_line, *sheet.tables)))
    return Markup("\n".join([table(sheet.table), pairs(sheet.shared), *others]))


def table(table: Table) -> Markup:
    if not table.columns:
        return Markup()
    headings, widths, cells = zip(*map(_column, table.columns), strict=True)
    caption = f"<caption>{_escaped(table.title)}</caption>" if table.title else ""
    rows = "</tr>\n<tr>".join(map("".join, zip(*cells, strict=True)))
    return Markup(
        f'<div class="scroll {_width_class(sum(widths))}"><table>{caption}\n'
        f"<thead><tr>{''.join(headings)}</tr></thead>\n<tbody><tr>{rows}</tr></tbody></table></div>"
    )


def headings(table: Table) -> Markup:
    return Markup("".join(_column(each).heading for each in table.columns))


def rows(table: Table, listings: Sequence[slice]) -> list[Markup]:
    """Runs of rows under one heading, each with its lines counted from 0."""
    runs: list[list[list[str]]] = [[] for _ in listings]
    for column in table.columns:
        attributes, texts = _attributes(column), column.texts
        for run, lines in zip(runs, listings, strict=True):
            run.append(_cells(column._replace(cells=column.cells[lines]), attributes, texts[lines]))
    return [
        Markup("\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*run, strict=True)))
        for run in runs
    ]


def width_class(table: Table) -> str:
    return _width_class(sum(_column(each).width for each in table.columns))


def is_wide(table: Table) -> bool:
    return sum([_column(each).width for each in table.columns]) > _UPRIGHT


def _width_class(ems: float) -> str:
    return f"w{min(_WIDEST, _STEP * ceil(ems / _STEP))}"


@lru_cache(maxsize=4096)
def _column(column: Column) -> _Markup:
    width, right = extent(column)
    cells = _cells(column, _attributes(column), column.texts)
    return _Markup(_heading(column.label, column.unit, right), width, cells)


@lru_cache(maxsize=512)
def _heading(label: str, unit: str, right: bool) -> str:
    style = ' class="number"' * right
    small = f" <small>{_escaped(unit)}</small>" * bool(unit)
    return f'<th scope="col"{style}>{_escaped(label)}{small}</th>'


def _attributes(column: Column) -> str:
    """On a narrow screen there are no headings, and each cell shows its `data-label`."""
    style = ' class="number"' * extent(column).right
    return f'{style} data-label="{_escaped(column.heading)}"'


def _cells(column: Column, attributes: str, texts: Sequence[str]) -> list[str]:
    if column.lead:
        return [f'<th scope="row"{attributes}>{_escaped(text)}</th>' for text in texts]
    stat = f' data-stat="{_escaped(column.stat)}"' * bool(column.stat)
    return [
        f'<td{attributes}{_traits(cell, text)}{stat} data-line="{line}">{_escaped(text)}</td>'
        for line, (cell, text) in enumerate(zip(column.cells, texts, strict=True))
    ]


def _traits(cell: Cell, text: str) -> str:
    if cell.value is None:
        return " data-empty"
    order = "" if cell.order is None else f' data-order="{cell.order:.9g}"'
    return order + " data-long" * (len(text) > _LONG)


def pairs(columns: Iterable[Column], are_stats: bool = True) -> Markup:
    items = "\n".join([_pair(column, are_stats) for column in columns])
    return Markup(items and f'<dl class="pairs">\n{items}\n</dl>')


@lru_cache(maxsize=4096)
def _pair(column: Column, is_stat: bool) -> str:
    stat = f' data-stat="{_escaped(column.stat)}" data-line="0"' if is_stat else ""
    label, text = _escaped(column.label), _escaped(str(column.cells[0]))
    return f"<div><dt>{label}</dt><dd{stat}>{text}</dd></div>"


def run_in(columns: Iterable[Column], line: int = 0) -> Markup:
    return Markup(
        "; ".join(
            f'<b>{_escaped(each.label)}</b> <span data-stat="{_escaped(each.stat)}" '
            f'data-line="{line}">{_escaped(str(each.cells[0]))}</span>'
            for each in columns
        )
    )


@lru_cache(maxsize=4096)
def _escaped(text: str) -> str:
    return escape(one_line(text))
