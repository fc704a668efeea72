"""The working behind one figure, as a tree for the page to fold."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from attrs import evolve

from vdesign.base.diagnostics import UsageError
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design, Weapon
from vdesign.explain.working import Step, working
from vdesign.games.pages import explanation
from vdesign.games.profile import Profile
from vdesign.render.pages import Verbatim
from vdesign.render.working import arithmetic, branches
from vdesign.workbench.answers import opened
from vdesign.workbench.protocol import Figure, Json, Question, Unanswerable

_analysed: dict[object, Rulebook] = {}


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
    if isinstance(design, Weapon):
        step = working(_with_analysed_rules(design), figure.stat, figure.line)
        return {"round": design.rounds[figure.line] if design.rounds else None, "step": _tree(step)}
    assert isinstance(design, Profile)
    blocks = explanation(design, figure.stat)
    texts = (block.text if isinstance(block, Verbatim) else block for block in blocks)
    lines = [text for text in texts if isinstance(text, str)] or ["as the profile gives it"]
    return {"step": {"name": figure.stat, "lines": lines, "steps": []}}


def _with_analysed_rules(weapon: Weapon) -> Weapon:
    """An open working follows every edit, and analysing the rules afresh would take a while."""
    key = weapon.rules.shelf.digest, weapon.rules.layers
    if key not in _analysed:
        _analysed.clear()
    return evolve(weapon, rules=_analysed.setdefault(key, weapon.rules))


def _tree(step: Step) -> Json:
    return {
        "name": step.name,
        "value": step.value,
        "origin": str(step.origin or ""),
        "lines": list(arithmetic(step)),
        "steps": list(map(_tree, branches(step))),
    }
