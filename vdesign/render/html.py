"""Documents as one self-contained HTML file, and single sheets to embed in other pages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import jinja2

from vdesign.base import resources
from vdesign.design.results import Design
from vdesign.render.entry import full_entry
from vdesign.render.formats import Options
from vdesign.render.handout import handout_of
from vdesign.sheet.sheet import ESTIMATE_NOTE, sheets_of


def render_html(designs: Sequence[Design], options: Options) -> str:
    return environment().get_template("page.html.jinja").render(doc=handout_of(designs, options))


def render_fragment(designs: Sequence[Design], metric: bool = False) -> str:
    """An `article` for each design or family, with no style or script of its own.

    Each names its design in `data-design`, and its figures carry `data-stat` and `data-line`.
    """
    sheets = [full_entry(*pair, metric) for pair in sheets_of(designs, metric)]
    template = environment().get_template("sheet.html.jinja")
    return template.render(doc={"sheets": sheets, "estimate_note": ESTIMATE_NOTE})


@cache
def environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.folder("templates") / "html"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
