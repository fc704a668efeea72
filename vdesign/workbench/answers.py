"""The page's questions and their answers, whatever carries them.

A request holds all the page's state, so nothing is kept between two. This module uses no thread,
process or socket, and so runs in a browser too.
"""

from __future__ import annotations

import posixpath
import re
from base64 import b64decode
from bisect import bisect_right
from functools import cache as remembered
from pathlib import Path
from typing import Any, cast

import cattrs
from attrs import Factory, asdict, define, evolve, frozen

from vdesign.api import editing
from vdesign.api.editing import DesignName, Edit, OpenFile, merge
from vdesign.base import cache
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.host import SUFFIX, Host, decode, is_wpn
from vdesign.base.source import Source
from vdesign.workbench.folder import Copy, Folder

Json = dict[str, Any]

STATIC = Path(__file__).parent / "static"
JOBS = ("search", "download", "imported")  # the questions that may take long

_QUICK = (
    "library",
    "read",
    "stamps",
    "save",
    "upload",
    "view",
    "unfit",
    "colors",
    "working",
    "odds",
)
_STARTER_PLACES = {"gun": -1, "search": 1}  # The rest come between, by name.
_SEARCH_ABOUT = "Let the computer find the best design"


@frozen
class Change(Edit):
    """An edit, or one of the actions on a whole copy: `merge`, `resolve` and `revert`."""

    seen: str | None = None  # the text that it was made against, if that has changed since
    unemptied: str | None = None  # the text before its box was emptied, with the line in its place
    base: str = ""  # for `merge`, which makes the change from this text to `value`


@frozen
class Choice(DesignName):
    index: int = 0  # where it was, to show its neighbor if it has gone


@frozen
class Question:
    path: str = ""
    copies: dict[str, Copy] = Factory(dict)  # of the open file, and of all with unsaved work
    design: Choice | None = None
    line: int | None = None  # if given, the design on this line is meant
    edit: Change | None = None
    gm: bool = False
    found: dict[str, dict[str, str]] = Factory(dict)  # the winners of searches already run
    figure: editing.Figure | None = None
    target: editing.Aim = Factory(editing.Aim)
    options: dict[str, str] = Factory(dict)
    paths: list[str] = Factory(list)
    text: str = ""
    origin: str = ""  # the file that `path` is a new place for


@define
class Workbench:
    root: Path  # with no symbolic link in it
    host: Host = Factory(Host)
    enforce: str | None = None  # the house rules that all designs must follow, from the root
    first: str | None = None  # the file that a new page opens
    can_save: bool = False
    can_follow: bool = False  # whether files may change while the page is open
    has_secrets: bool = False
    has_pdf: bool = False

    def answer(self, name: str, request: Json, progress: editing.Progress | None = None) -> Json:
        """Raises UsageError, with a message for the page to show."""
        if name not in (*_QUICK, *JOBS):
            raise UsageError(f"The workbench has no answer to {name}.")
        try:
            question = cattrs.structure(request, Question)
        except cattrs.BaseValidationError:
            raise UsageError("The workbench cannot read that request.") from None
        if re.search(
            "[\0\ud800-\udbff]", "".join([question.path, question.origin, *question.copies])
        ):
            raise UsageError("No file has that name.")
        question = evolve(question, gm=question.gm and self.has_secrets)
        folder = Folder(self.root, self.host, self._importable(question.copies))
        try:
            return cast(Json, getattr(_Request(self, folder, question, progress), name)())
        except DiagnosticError as error:
            raise UsageError(f"Cannot open {question.path}: {error}.") from None

    def enforced_files(self) -> list[str]:
        return editing.files_of(self.enforce, Folder(self.root, self.host)) if self.enforce else []

    def _importable(self, copies: dict[str, Copy]) -> dict[str, Copy]:
        """Enforced rules are those that are saved, whatever the page has made of them."""
        if not self.enforce or len(copies) < 2:
            return copies
        saved = Folder(self.root, self.host)
        rules = set(map(saved.identity, self.enforced_files()))
        return {path: each for path, each in copies.items() if saved.identity(path) not in rules}


@define
class _Request:
    """Each public method answers the question of its name."""

    workbench: Workbench
    folder: Folder
    question: Question
    progress: editing.Progress | None

    def library(self) -> Json:
        bench, paths = self.workbench, self.folder.paths()
        places = dict.fromkeys(["", *map(posixpath.dirname, paths)])
        header, kinds = editing.campaign_header(self.folder, bench.enforce), editing.usual_kinds()
        return {
            "folder": cache.digest(str(bench.root)),
            # Version 0.1 kept drafts under the folder of the file that was served.
            "former_folders": {
                cache.digest(str(bench.root / each)): posixpath.join(each, "")
                for each in (places if bench.can_follow else ())
            },
            "first": bench.first,
            "paths": paths,
            "enforced": bench.enforced_files(),
            "starters": [
                {
                    "path": f"my-{name}{SUFFIX}",
                    "title": name,
                    "about": kinds.get(name, _SEARCH_ABOUT),
                    "text": header + text,
                }
                for name, text in _starters().items()
            ],
            "formats": [
                each for each in editing.formats() if bench.has_pdf or each["name"] != "pdf"
            ],
            "games": editing.GAMES,
            "layouts": editing.LAYOUTS,
            "can": {
                "save": bench.can_save,
                "follow": bench.can_follow,
                "secrets": bench.has_secrets,
                "rules": not bench.enforce,
            },
        }

    def read(self) -> Json:
        return {"text": self.folder.saved(self.question.path)}

    def stamps(self) -> Json:
        for path in self.question.paths:
            self.folder.saved_or_none(path)
        return self.folder.stamps

    def save(self) -> Json:
        question, path = self.question, self.question.path
        if not self.workbench.can_save:
            raise UsageError("This workbench is read-only.")
        copy = self._copy()
        text = editing.moved(Source(question.origin or path, copy.text), path)
        self.folder.save(path, Copy(copy.base, text))
        return {}

    def upload(self) -> Json:
        """A file from the computer, in base 64: its text, and the place where its imports work."""
        name, folder = self.question.path, self.folder
        if not is_wpn(name):
            raise UsageError(f"{name} is not a {SUFFIX} file.")
        text, paths = decode(name, self._bytes()).text, folder.paths()
        namesakes = [path for path in paths if posixpath.basename(path) == name]
        if same := next((each for each in namesakes if folder.saved_or_none(each) == text), None):
            return {"path": same, "is_saved": True}
        homes = dict.fromkeys(map(posixpath.dirname, [*namesakes, "", *paths]))
        places = (posixpath.join(home, name) for home in homes)
        fit = (
            each for each in places if not OpenFile(folder, Source(each, text)).module.lost_import
        )
        return {"path": next(fit, name), "text": text, "is_saved": False}

    def imported(self) -> Json:
        """The document is in base 64."""
        name, options, enforce = self.question.path, self.question.options, self.workbench.enforce
        return editing.imported(name, self._bytes(), options, self.folder, enforce, self.progress)

    def view(self) -> Json:
        """The edit is made in the text that the player saw. Only then is the disk merged in."""
        question, folder, copy = self.question, self.folder, self._copy()
        file, step = self._chosen(copy.text), None
        if question.edit:
            file, copy, step = self._changed(file, copy, question.edit)
        copy, conflicts = folder.follow(question.path, copy)
        file = _following(file, copy.text)
        return editing.view(file, self.workbench.enforce) | {
            "path": question.path,
            "step": step,
            "conflicts": [each._asdict() | {"id": each.id} for each in conflicts],
            "copies": {
                path: asdict(each)
                for path, each in folder.followed.items()
                if each != question.copies.get(path)
            },
            "unsaved_imports": [each for each in folder.followed if each != question.path],
            "stamps": folder.stamps,
            "newline": folder.newline(question.path),
        }

    def _changed(self, file: OpenFile, copy: Copy, edit: Change) -> tuple[OpenFile, Copy, Json]:
        """Also the step for Undo, which is this change alone and none of the disk's."""
        path, base, before = self.question.path, copy.base, copy.text
        step: Json = {}
        if edit.action in ("resolve", "revert"):
            merged, base = self.folder.merged(path, copy), self.folder.saved(path)
            if edit.action == "resolve" and {c.id for c in merged.conflicts} != edit.picks.keys():
                raise UsageError("The file has changed again. Please choose once more.")
            taken = {id_ for id_, side in edit.picks.items() if side == "theirs"}
            before = merged.text()
            file = _following(file, base if edit.action == "revert" else merged.text(taken))
        elif edit.action == "merge":
            merged = merge(edit.base, before, edit.value)
            if merged.conflicts:
                raise UsageError("That step cannot be reversed: its lines have changed since.")
            file = _following(file, merged.text(), edit.design)
        else:
            if edit.action == "add":
                edit = evolve(edit, value=_new_design(edit.value))
            start = edit.unemptied or edit.seen
            file = editing.edited(file if start is None else file.with_text(start), edit)
            step["seen"] = file.source.text
            if edit.seen is not None:  # Where they clash, the later change stands.
                merged = merge(edit.seen, before, file.source.text)
                file, step["is_overtaken"] = _following(file, merged.text()), bool(merged.conflicts)
        after = file.source.text
        return file, Copy(base, after), step | {"before": before, "after": after}

    def unfit(self) -> Json:
        """Asked in a pause, since trying every choice takes longer than all the rest of a view."""
        return editing.unfit_choices(self._file())

    def colors(self) -> Json:
        return {"stretches": editing.colors(self.question.text)}

    def working(self) -> Json:
        if not self.question.figure:
            raise UsageError("Which figure?")
        return editing.working_of(self._file(), self.question.figure)

    def odds(self) -> Json:
        return editing.odds(self._file(), self.question.target)

    def search(self) -> Json:
        return editing.searched(self._file(), self.progress)

    def download(self) -> Json:
        question = self.question
        if question.options.get("format") == "pdf" and not self.workbench.has_pdf:
            raise UsageError("There is no PDF here. Print the sheet from the browser.")
        file = self._file()
        return editing.exported(file, question.options, self.workbench.enforce, self.progress)

    def _bytes(self) -> bytes:
        try:
            return b64decode(self.question.text)
        except ValueError:
            raise UsageError("The workbench cannot read that request.") from None

    def _copy(self) -> Copy:
        if copy := self.question.copies.get(self.question.path):
            return copy
        saved = self.folder.saved(self.question.path)
        return Copy(saved, saved)

    def _file(self) -> OpenFile:
        return self._chosen(self._copy().text)

    def _chosen(self, text: str) -> OpenFile:
        question = self.question
        file = OpenFile(self.folder, Source(question.path, text), question.found, question.gm)
        if question.line is not None:
            starts = [draft.kind_span.line for draft in file.drafts]
            return file.at(bisect_right(starts, question.line) - 1)
        design = question.design
        return (file.named(design) or file.at(design.index)) if design else file


def _following(file: OpenFile, text: str, design: DesignName | None = None) -> OpenFile:
    """Another text, with the same design in view if it is still there."""
    other = file.with_text(text)
    if other is file and not design:
        return file
    design = design or (editing.design_name(file) if file.draft else None)
    return (design and other.named(design)) or other


def _new_design(kind: str) -> str:
    return _starters().get(kind, f'{kind} "New {kind}" {{\n}}')


@remembered
def _starters() -> dict[str, str]:
    """One of each kind, and a search. The design that a starter is about comes first."""
    paths = sorted((STATIC / "starters").glob(f"*{SUFFIX}"))
    paths.sort(key=lambda path: _STARTER_PLACES.get(path.stem, 0))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}
