"""Stat blocks as Markdown with pipe tables, for wikis and forums."""

from __future__ import annotations

import re
from collections.abc import Sequence

import jinja2

from vdesign.base import resources
from vdesign.design.results import Design
from vdesign.render.entry import entry_of
from vdesign.render.formats import Options
from vdesign.render.plain import one_line
from vdesign.sheet.parts import with_parts
from vdesign.sheet.sheet import ESTIMATE_NOTE, sheets_of

# What is markup anywhere, with the marks of emoji, mentions, mathematics and a CI log's commands;
# then what is markup only at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$@{}]|:(?=:|[\w+-]+:)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def render_markdown(designs: Sequence[Design], options: Options) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.folder("templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["md"] = _escaped
    working = []
    if options.working:
        from vdesign.render.appendix import derivations

        working = list(derivations(with_parts(designs)))
    return environment.get_template("blocks.md.jinja").render(
        title=one_line(options.title),
        sheets=(entry_of(sheet) for _, sheet in sheets_of(designs, options.metric)),
        working=working,
        estimate_note=ESTIMATE_NOTE,
    )


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text.strip()))
