"""Mistakes in how a design is written down, whatever its rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vdesign.base.diagnostics import Diagnostic, Hint, suggest
from vdesign.base.names import closest, excerpt, key, title_key
from vdesign.catalog.modules import Module
from vdesign.design.binding import LIKE, LIKE_HINT
from vdesign.syntax.designs import Draft, Line

_CLAUSES = ("expect", "where", "minimize", "maximize")
_NEAR_FIELD = re.compile(r"([^\W\d]+)[\s=]*(\S.*)")


def drafting_problems(module: Module, draft: Draft) -> Iterator[Diagnostic]:
    if not draft.name:
        yield Diagnostic("missing-name", "this design has no name", draft.title)
    elif (first := module.drafts[title_key(draft.name)]) is not draft:
        message = f'this file already has a design called "{excerpt(first.name)}"'
        related = ((first.title, "the first is here"),)
        yield Diagnostic("repeated-name", message, draft.title, related=related)
    if draft.end is None:
        message = f'"{excerpt(draft.name)}" has no closing brace'
        yield Diagnostic("unclosed-brace", message, draft.title, "add `}` after its last line")
    elif draft.strays:
        yield from map(_stray, draft.strays)


def _stray(line: Line) -> Diagnostic:
    text = line.span.text
    hint: Hint = (
        "start it with the name of an input, or keep a list on one line with commas between"
    )
    near = _NEAR_FIELD.fullmatch(text)
    if text.startswith(("//", "/*", "--")):
        hint = "a comment starts with #"
    elif near and key(near[1]) == LIKE:
        hint = LIKE_HINT
    elif near and (keyword := closest(near[1], _CLAUSES)):
        hint = suggest(line.span.within(*near.span(1)), keyword)
    elif near and (near.start(2) > near.end(1) or near[2][0].isdigit()):
        hint = suggest(line.span, f"{near[1]}: {near[2]}")
    return Diagnostic(
        "syntax", f"expected `input: value`, but found `{excerpt(text)}`", line.span, hint
    )
