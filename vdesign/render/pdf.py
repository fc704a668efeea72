"""Documents as PDF, typeset by Typst. Designs reach it as JSON, so none is ever read as markup."""

from __future__ import annotations

import re
from collections.abc import Sequence

import typst

from vdesign import resources
from vdesign.designs.results import Design
from vdesign.render.handout import Progress, handout_of
from vdesign.render.options import Options

# JSON's escapes for what lies beyond Latin, Greek, Cyrillic, punctuation and common symbols.
_UNCOVERED = re.compile(r"\\u(?!0[0-4]|1[ef]|2[0-25])")


def render_pdf(designs: Sequence[Design], options: Options, progress: Progress = iter) -> bytes:
    data = handout_of(designs, options, progress).as_json()
    folder = resources.folder("templates") / "pdf"
    return typst.compile(
        str(folder / "main.typ"),
        root=str(folder),
        sys_inputs={"handout": data},
        # Typst's own fonts give the same bytes on every machine, so others are a last resort.
        ignore_system_fonts=not _UNCOVERED.search(data),
        pdf_tags=False,
    )
