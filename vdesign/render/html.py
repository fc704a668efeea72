"""Documents as one self-contained HTML file, and single sheets to embed in other pages.

The templates lay out a page. Tables and figures, which are most of it and repeat from design to
design, are written here and cached.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import count, repeat
from math import ceil
from typing import Any

import jinja2
from markupsafe import Markup

from vdesign.base import resources
from vdesign.base.tables import Block, Column, Heading, Table, Verbatim
from vdesign.design.results import Design
from vdesign.design.settings import Picture
from vdesign.render.formats import PLAIN, Options
from vdesign.render.handout import Section, handout_of, page_of
from vdesign.render.metrics import extent
from vdesign.render.terminal import one_line
from vdesign.sheet.family import sheets_of
from vdesign.sheet.sheet import SECRET, Sheet

_STEP, _WIDEST = 5, 150  # ems; common.css has a class for each width
_UPRIGHT = 75  # A wider table turns a printed page on its side.
_UNSAFE = re.compile(r"""[^ -~×·]|[&<>"']""")
_MACROS = "chart", "gridlines", "axis", "boxes"  # of parts.html.jinja
_LONG = 30  # characters of a cell, above which it wraps


def render_html(designs: Sequence[Design], options: Options, site: object = None) -> str:
    """A picture that several designs share is embedded once, in the style sheet."""
    uses = Counter(design.picture for design in designs)
    repeated = (picture for picture, times in uses.items() if picture and times > 1)
    shared = {picture: number for number, picture in enumerate(repeated)}
    return fill(options.layout, options, doc=handout_of(designs, options), site=site, shared=shared)


def render_fragment(designs: Sequence[Design], metric: bool = False) -> str:
    """An `article` for each design or family, with no style or script of its own.

    Each names its design in `data-design`, and its figures carry `data-stat` and `data-line`.
    """
    return fill("articles", PLAIN, pages=map(page_of, sheets_of(designs, metric)))


def as_html(blocks: Iterable[Block], options: Options = PLAIN, site: object = None) -> str:
    return fill("page", options, blocks=blocks, site=site)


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
    filters = block, listings, pairs, run_in, source, stats, table, width, width_class
    environment.filters |= {function.__name__: function for function in filters}
    environment.filters |= {name: _macro(name) for name in _MACROS}
    environment.filters |= {"percent": "{:.2%}".format, "words": str}
    environment.globals |= {
        "secrets_heading": SECRET,
        "shared": {},
        "upright": _UPRIGHT,
        "widths": range(_STEP, _WIDEST + 1, _STEP),
    }
    return environment


def _macro(name: str) -> Callable[[Any], Any]:
    """A macro as a cached filter. It is loaded on first use, as macros use each other."""
    load = cache(lambda: getattr(_environment().get_template("parts.html.jinja").module, name))
    return lru_cache(4096)(lambda value: load()(value))


def block(block: Block) -> Markup:
    if isinstance(block, Heading):
        return Markup(f"<h{block.level + 1}>{_escaped(block.text)}</h{block.level + 1}>")
    if isinstance(block, Verbatim):
        return Markup(f"<pre>{escape(block.text)}</pre>")
    return table(block) if isinstance(block, Table) else Markup(f"<p>{_escaped(block)}</p>")


def source(picture: Picture, shared: Mapping[Picture, int]) -> Markup:
    """The attribute that gives an `img` its picture."""
    if picture in shared:
        return Markup(f'data-picture="{shared[picture]}"')
    return Markup(f'src="{picture.uri}"')


def stats(sheet: Sheet) -> Markup:
    others = map(_table, filter(None, (sheet.by_line(), *sheet.tables)))
    return Markup("\n".join([_table(sheet.table), pairs(sheet.shared, True), *others]))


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
        f'<div class="scroll {width_class(sum(widths))}"><table>{caption}\n'
        f"<thead><tr>{''.join(headings)}</tr></thead>\n<tbody><tr>{rows}</tr></tbody></table></div>"
    )


def listings(section: Section) -> tuple[Markup, float, list[Markup]]:
    """A section's headings, its width, and each listing's rows, with their lines counted from 0."""
    lines = tuple(line for each in section.listings for line in range(each.sheet.height))
    headings, widths, cells = zip(*(_column(c, lines) for c in section.table.columns), strict=True)
    rows = [f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True)]
    runs = [Markup("\n".join(rows[each.rows])) for each in section.listings]
    return Markup("".join(headings)), sum(widths), runs


def width(table: Table) -> float:
    return sum([ems for _, ems, _ in map(_column, table.columns)])


def width_class(ems: float) -> str:
    return f"w{min(_WIDEST, _STEP * ceil(ems / _STEP))}"


@lru_cache(maxsize=4096)
def _column(column: Column, lines: Sequence[int] = ()) -> tuple[str, float, list[str]]:
    """Its heading, its width in ems, and its cells. `lines` numbers the rows, if not from 0 up."""
    ems, right = extent(column)
    heading, opening, closing = _tags(column.stat, column.label, column.unit, column.lead, right)
    cells = []
    for line, cell, text in zip(lines or count(), column.cells, column.texts, strict=False):
        traits = " data-empty" if cell.value is None else " data-long" if len(text) > _LONG else ""
        if cell.order is not None:
            traits += f' data-order="{cell.order:.9g}"'
        cells.append(f'{opening} data-line="{line}"{traits}>{_escaped(text)}{closing}')
    return heading, ems, cells


@lru_cache(maxsize=512)
def _tags(stat: str, label: str, unit: str, lead: bool, right: bool) -> tuple[str, str, str]:
    """A column's heading, and its cells' opening and closing tags.

    A narrow screen has no headings, so each cell shows its `data-label` there.
    """
    style, label, unit = ' class="number"' * right, _escaped(label), _escaped(unit)
    heading = f'<th scope="col"{style}>{label}{f" <small>{unit}</small>" * bool(unit)}</th>'
    attributes = f'{style} data-label="{label}{f" ({unit})" * bool(unit)}"'
    if lead:
        return heading, f'<th scope="row"{attributes}', "</th>"
    return heading, f"<td{attributes}" + f' data-stat="{_escaped(stat)}"' * bool(stat), "</td>"


def pairs(columns: Iterable[Column], are_stats: bool = False) -> Markup:
    items = "\n".join(map(_pair, columns, repeat(are_stats)))
    return Markup(items and f'<dl class="pairs">\n{items}\n</dl>')


@lru_cache(maxsize=4096)
def _pair(column: Column, is_stat: bool) -> str:
    opening = _term(column.label, column.stat if is_stat else "")
    return f"{opening}{_escaped(str(column.cells[0]))}</dd></div>"


@lru_cache(maxsize=512)
def _term(label: str, stat: str) -> str:
    attributes = f' data-stat="{_escaped(stat)}" data-line="0"' if stat else ""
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
