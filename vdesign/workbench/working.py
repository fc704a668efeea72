"""The working behind one figure, as a tree for the page to fold."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from vdesign.base.diagnostics import UsageError
from vdesign.design.results import Design
from vdesign.explain.working import Step, working
from vdesign.render.working import arithmetic, branches
from vdesign.workbench.answers import opened
from vdesign.workbench.protocol import Figure, Json, Question, Unanswerable


def working_view(root: Path, question: Question) -> Json:
    document, figure = opened(root, question), question.figure
    if document.draft and document.catalog.is_passed_over(document.draft):
        raise Unanswerable("This rests on another design's search. Keep its winner, and use that.")
    design = document.draft and document.catalog.design(document.draft)
    if design and figure and figure.part:
        design = next((d for d in design.references.values() if d.name == figure.part), None)
    if design and figure and 0 <= figure.line < len(design.lines):
        with suppress(UsageError):
            return _working(design, figure)
    raise Unanswerable("This figure has no working.")


def _working(design: Design, figure: Figure) -> Json:
    step = working(design, figure.stat, figure.line)
    return {"round": design.rounds[figure.line] if design.rounds else None, "step": _tree(step)}


def _tree(step: Step) -> Json:
    return {
        "name": step.name,
        "value": step.value,
        "origin": str(step.origin or ""),
        "lines": list(arithmetic(step)),
        "steps": list(map(_tree, branches(step))),
    }
