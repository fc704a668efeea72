"""Mistakes in how a design is written down, whatever its rules."""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import excerpt, title_key
from vdesign.catalog.modules import Module
from vdesign.syntax.designs import Draft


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
