"""The answers that are quick enough to give at each keystroke."""

from __future__ import annotations

from bisect import bisect_right
from contextlib import suppress
from functools import reduce
from pathlib import Path

from vdesign.base import cache
from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.host import SUFFIX
from vdesign.compiler.rulebook import Shelf
from vdesign.design.clauses import PassedOver
from vdesign.syntax.designs import Draft
from vdesign.workbench.document import Document
from vdesign.workbench.edits import edited
from vdesign.workbench.folder import Folder
from vdesign.workbench.form import form_view, unfit_choices
from vdesign.workbench.outcome import outcome
from vdesign.workbench.protocol import Json, Question, Unanswerable
from vdesign.workbench.rules import rules_view
from vdesign.workbench.starters import starters

_SEARCH_ABOUT = "Let the computer find the best design"


def library(root: Path, first: str | None) -> Json:
    kinds = Shelf(()).library.parts
    try:
        paths, note = Folder(root).paths(), ""
    except DiagnosticError as error:
        paths, note = [], f"{error.diagnostics[0].file}: {error}"
    return {
        "folder": cache.digest(str(root)),
        "first": first,
        "paths": paths,
        "note": note,
        "starters": [
            {
                "path": f"my-{name}{SUFFIX}",
                "title": name,
                "about": kinds[name].about if name in kinds else _SEARCH_ABOUT,
                "text": text,
            }
            for name, text in starters().items()
        ],
    }


def opened(root: Path, question: Question) -> Document:
    """The file as it is after the question's edits."""
    folder = Folder(root, question.unsaved)
    try:
        document = Document(folder, folder.read(question.path), question.design)
    except DiagnosticError as error:
        raise Unanswerable(f"Cannot open {question.path}: {error}.") from None
    document = reduce(edited, question.edits, document)
    if question.line is None:
        return document
    return document.at(bisect_right(document.drafts, question.line, key=_line) - 1)


def view(root: Path, question: Question) -> Json:
    document = opened(root, question)
    document.catalog.build()
    problems = document.catalog.diagnostics
    faulty = {each.design for each in problems if each.severity == "error"}
    saved = _saved(root, question.path)
    return outcome(document) | {
        "text": document.source.text,
        "is_saved": saved is not None,
        "is_changed": saved != document.source.text,
        "design": document.index,
        "designs": [
            {"name": draft.name, "line": _line(draft), "is_faulty": draft.name in faulty}
            for draft in document.drafts
        ],
        "kinds": document.kinds,
        "form": form_view(document, problems),
        "rules": rules_view(document),
        "search": _long_search(document),
    }


def unfit(root: Path, question: Question) -> Json:
    """Asked in a pause, since trying every choice takes longer than all the rest of a view."""
    return unfit_choices(opened(root, question))


def _long_search(document: Document) -> Json | None:
    """The search that the design in view is waiting for."""
    draft, catalog = document.draft, document.catalog
    if not (draft and document.rulebook and catalog.is_passed_over(draft)):
        return None
    candidates = None
    with suppress(PassedOver):  # The search is that of a design that this one rests on.
        candidates = f"{catalog.space(catalog.bind(draft)).size:,}"
    return {"candidates": candidates, "digest": _digest(document)}


def _digest(document: Document) -> str:
    """Of all that a search rests on, to tell whether what it found still holds."""
    draft, rules, kind = document.draft, document.rulebook, document.kind
    if draft and rules and kind and not (draft.like or kind.references):
        text = document.source.text[draft.start : draft.end]
        return cache.digest(rules.shelf.digest, *rules.patches, text)
    return cache.digest(*(module.file.source.text for module in document.module.visible))


def _saved(root: Path, path: str) -> str | None:
    with suppress(DiagnosticError):
        return Folder(root).read(path).text
    return None


def _line(draft: Draft) -> int:
    return draft.source.position(draft.start)[0]
