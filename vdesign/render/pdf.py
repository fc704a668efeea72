"""Documents as PDF, typeset by Typst. Designs reach it as JSON, so none is ever read as markup."""

from __future__ import annotations

import re
from collections.abc import Sequence

import typst

from vdesign import resources
from vdesign.designs.results import Design
from vdesign.diagnostics import UsageError
from vdesign.render.handout import Progress, handout_of
from vdesign.render.options import Options

# Typst keeps the whole document in memory, and at these sizes it takes gigabytes.
MOST_DESIGNS = {"sheet": 2_000, "cards": 5_000, "catalog": 5_000}
MOST_WITH_WORKING = 250

# JSON's escapes for what lies beyond Latin, Greek, Cyrillic, punctuation and common symbols.
_UNCOVERED = re.compile(r"\\u(?!0[0-4]|1[ef]|2[0-25])")


def render_pdf(designs: Sequence[Design], options: Options, progress: Progress = iter) -> bytes:
    most = MOST_WITH_WORKING if options.working else MOST_DESIGNS[options.layout]
    if len(designs) > most:
        raise UsageError(
            f"a PDF like this holds at most {most:,} designs, not {len(designs):,}; "
            "choose some with --tag or --only, or write HTML, which has no limit"
        )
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
