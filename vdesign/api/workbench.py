"""The workbench page's questions and their answers, as JSON, whatever carries them.

A request holds all the page's state, so nothing is kept between two. This module uses no thread,
process or socket, and so runs in a browser too.
"""

from __future__ import annotations

import posixpath
import re
from base64 import b64decode
from bisect import bisect_right
from contextlib import suppress
from functools import cache as once
from pathlib import Path
from typing import cast

import cattrs
from attrs import Factory, asdict, define, evolve, frozen

from vdesign.api import Progress, load
from vdesign.api.campaign import RULES
from vdesign.api.preview import MOST_MEMBERS, preview
from vdesign.api.preview import Json as Json
from vdesign.api.printing import export, report
from vdesign.base import cache, resources
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.host import LOCK, SUFFIX, Host, decode, is_wpn, relative
from vdesign.base.source import Source
from vdesign.compiler.rulebook import GAMES, Shelf
from vdesign.design.clauses import PassedOver, is_search
from vdesign.editing.document import DraftId, OpenFile
from vdesign.editing.edits import Edit, edited, moved
from vdesign.editing.folder import Copy, Folder
from vdesign.editing.form import form_view, unfit_choices
from vdesign.editing.highlighting import classified
from vdesign.editing.merge import merge
from vdesign.editing.switches import rules_view
from vdesign.explain.working import working
from vdesign.render.formats import LAYOUTS, WRITERS, Options, suffix_of, title_of
from vdesign.render.json import diagnostic_data
from vdesign.render.working import working_data
from vdesign.syntax.files import legible_words, parse_file
from vdesign.syntax.parsers import quote

# The questions, each of which is a method of `_Request`. Jobs are those that may take long.
_ON_FILES = ("library", "read", "stamps", "save", "upload")
_ON_TEXT = ("view", "unfit", "colors", "working", "odds")
JOBS = ("search", "download", "imported")

UNREADABLE = "The workbench cannot read that request."
_STARTER_PLACES = {"gun": -1, "search": 1}  # The rest come between, by name.
_SEARCH_ABOUT = "Let the computer find the best design"
_FORMATS = {
    "pdf": "PDF",
    "html": "Web page",
    "md": "Markdown",
    "text": "Plain text",
    "csv": "Spreadsheet (CSV)",
    "json": "JSON",
    "gcs": "GCS equipment library (4th edition)",
}


@frozen
class _PageEdit(Edit):
    """An edit, or one of the actions on a whole copy: `merge`, `resolve` and `revert`."""

    seen: str | None = None  # the text that it was made against, if that has changed since
    unemptied: str | None = None  # the text before its box was emptied, with the line in its place
    base: str = ""  # for `merge`, which makes the change from this text to `value`


@frozen
class _ClickedFigure:
    stat: str
    line: int = 0
    part: str | None = None  # the name of a design that the one in view refers to
    picks: dict[str, str] | None = None  # of the member of a family that is meant


@frozen
class _Aim:
    dr: float | None = None
    armor: str = "normal"
    range: float = 0  # in yards
    is_whole_file: bool = False


@frozen
class _Question:
    path: str = ""
    copies: dict[str, Copy] = Factory(dict)  # of the open file, and of all with unsaved work
    design: DraftId | None = None
    line: int | None = None  # if given, the design on this line is meant
    edit: _PageEdit | None = None
    gm: bool = False
    found: dict[str, dict[str, str]] = Factory(dict)  # the winners of searches already run
    figure: _ClickedFigure | None = None
    target: _Aim = Factory(_Aim)
    options: dict[str, str] = Factory(dict)
    paths: list[str] = Factory(list)
    text: str = ""  # for `upload` and `imported`, a file in base 64
    origin: str = ""  # the file that `path` is a new place for


@define
class Workbench:
    root: Path  # with no symbolic link in it
    enforce: str | None = None  # the house rules that all designs must follow, from the root
    first: str | None = None  # the file that a new page opens
    # On the user's own computer, files may change, secrets may be shown and PDFs can be made.
    is_local: bool = False
    can_save: bool = False

    @classmethod
    def local(cls, path: Path, can_save: bool) -> Workbench:
        """The workbench for a folder, or for the campaign around a file."""
        if path.is_dir():
            return cls(path, is_local=True, can_save=can_save)
        if not is_wpn(path.name):
            raise UsageError(f"{path.name} is neither a folder nor a {SUFFIX} file")
        root = _campaign_of(path, Host())
        return cls(root, first=relative(path, root), is_local=True, can_save=can_save)

    def answer(self, name: str, request: Json, progress: Progress | None = None) -> Json:
        """Raises UsageError, with a message for the page to show."""
        if name not in (*_ON_FILES, *_ON_TEXT, *JOBS):
            raise UsageError(f"The workbench has no answer to {name}.")
        try:
            question = cattrs.structure(request, _Question)
        except cattrs.BaseValidationError:
            raise UsageError(UNREADABLE) from None
        names = "".join([question.path, question.origin, *question.copies])
        if re.search("[\0\ud800-\udbff]", names):
            raise UsageError("No file has that name.")
        folder = Folder(self.root, self._importable(question.copies))
        try:
            return cast(Json, getattr(_Request(self, folder, question, progress), name)())
        except DiagnosticError as error:
            raise UsageError(f"Cannot open {question.path}: {error}.") from None

    def enforced_files(self) -> list[str]:
        return _with_imports(self.enforce, Folder(self.root)) if self.enforce else []

    def _importable(self, copies: dict[str, Copy]) -> dict[str, Copy]:
        """Enforced rules are read as they are saved, whatever the page has made of them."""
        if not self.enforce or len(copies) < 2:
            return copies
        identity = Folder(self.root).identity
        rules = set(map(identity, self.enforced_files()))
        return {path: copy for path, copy in copies.items() if identity(path) not in rules}


@define
class _Request:
    """Each public method answers the question of its name."""

    bench: Workbench
    folder: Folder
    question: _Question
    progress: Progress | None

    def library(self) -> Json:
        bench, paths, header, kinds = self.bench, self.folder.paths(), self._header(), _kinds()
        places = dict.fromkeys(["", *map(posixpath.dirname, paths)] if bench.is_local else [])
        return {
            "folder": cache.digest(str(bench.root)),
            # Version 0.1 kept drafts under the folder of the file that was served.
            "former_folders": {
                cache.digest(str(bench.root / each)): posixpath.join(each, "") for each in places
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
                {"name": name, "label": label, "options": WRITERS["build"][name].options}
                for name, label in _FORMATS.items()
                if bench.is_local or name != "pdf"
            ],
            "games": GAMES,
            "layouts": LAYOUTS,
            "can": {
                "save": bench.can_save,
                "follow": bench.is_local,
                "secrets": bench.is_local,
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
        if not self.bench.can_save:
            raise UsageError("This workbench is read-only.")
        path, copy = self.question.path, self._copy()
        text = moved(Source(self.question.origin or path, copy.text), path)
        self.folder.save(path, Copy(copy.base, text))
        return {}

    def upload(self) -> Json:
        """The text of a file from the computer, and a place for it where its imports work."""
        name, folder = self.question.path, self.folder
        if not is_wpn(name):
            raise UsageError(f"{name} is not a {SUFFIX} file.")
        text, paths = decode(name, self._bytes()).text, folder.paths()
        namesakes = [path for path in paths if posixpath.basename(path) == name]
        if same := next((each for each in namesakes if folder.saved_or_none(each) == text), None):
            return {"path": same, "is_saved": True}
        homes = dict.fromkeys(map(posixpath.dirname, [*namesakes, "", *paths]))
        trials = (OpenFile(folder, Source(posixpath.join(home, name), text)) for home in homes)
        fitting = (each.source.path for each in trials if not each.module.lost_import)
        return {"path": next(fitting, name), "text": text, "is_saved": False}

    def imported(self) -> Json:
        """A new file for a table or some lines, under the house rules unless others are chosen."""
        from vdesign.api.importing import import_designs

        options, enforce = self.question.options, self.bench.enforce
        rulebook, tl = None if enforce else options.get("rulebook") or None, options.get("tl", "")
        result = import_designs(
            (self.question.path, self._bytes()),
            *([Path(enforce or RULES)] if not rulebook and self._header() else []),
            kind=options.get("kind") or None,
            tl=int(tl) if tl.isdecimal() else None,
            rulebook=rulebook,
            host=self.folder,
            progress=self.progress,
        )
        problems: list[Json] = [diagnostic_data(e) | {"fixes": []} for e in result.diagnostics]
        return {"text": result.text, "count": len(result.designs), "problems": problems}

    def view(self) -> Json:
        """Make any edit in the text that the player saw, merge in the disk, and show the result."""
        question, folder = self.question, self.folder
        file, copy, step = self._file(), self._copy(), None
        if question.edit:
            file, copy, step = self._changed(file, copy, question.edit)
        copy, conflicts = folder.follow(question.path, copy)
        file = file.followed(copy.text)
        is_barred = any(each.code == "not-campaign-rules" for each in self._checked(file))
        shown, problems = preview(file), file.catalog.diagnostics
        faulty = {each.design for each in problems if each.severity == "error"}
        designs = [
            asdict(id_) | {"line": draft.kind_span.line, "is_faulty": draft.name in faulty}
            for id_, draft in zip(file.ids, file.drafts, strict=True)
        ]
        return shown | {
            "sheet": None if is_barred else shown["sheet"],
            "design": file.id_in_view and designs[file.id_in_view.index],
            "designs": designs,
            "kinds": file.catalog.kinds(file.module),
            "form": file.design and form_view(file.design, problems),
            "rules": None if self.bench.enforce else rules_view(file),
            "search": _awaited_search(file),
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

    def _changed(self, file: OpenFile, copy: Copy, edit: _PageEdit) -> tuple[OpenFile, Copy, Json]:
        """The file and its copy after an edit, and a step for Undo that has none of the disk's."""
        path, base, before = self.question.path, copy.base, copy.text
        step: Json = {}
        if edit.action in ("resolve", "revert"):
            merged, base = self.folder.merged(path, copy), self.folder.saved(path)
            if edit.action == "resolve" and {c.id for c in merged.conflicts} != edit.picks.keys():
                raise UsageError("The file has changed again. Please choose once more.")
            taken = {id_ for id_, side in edit.picks.items() if side == "theirs"}
            before = merged.text()
            file = file.followed(base if edit.action == "revert" else merged.text(taken))
        elif edit.action == "merge":
            merged = merge(edit.base, before, edit.value)
            if merged.conflicts:
                raise UsageError("That step cannot be reversed: its lines have changed since.")
            file = file.followed(merged.text(), edit.design)
        else:
            if edit.action == "add":
                blank = f'{edit.value} "New {edit.value}" {{\n}}'
                edit = evolve(edit, value=_starters().get(edit.value, blank))
            start = edit.unemptied or edit.seen
            file = edited(file if start is None else file.with_text(start), edit)
            step["seen"] = file.source.text
            if edit.seen is not None:  # Where they clash, the later change stands.
                merged = merge(edit.seen, before, file.source.text)
                file, step["is_overtaken"] = file.followed(merged.text()), bool(merged.conflicts)
        after = file.source.text
        return file, Copy(base, after), step | {"before": before, "after": after}

    def unfit(self) -> Json:
        """Asked in a pause, since trying every choice takes longer than all the rest of a view."""
        return unfit_choices(design) if (design := self._file().design) else {}

    def colors(self) -> Json:
        source = Source("", self.question.text)
        parts = classified(source, legible_words(parse_file(source)))
        return {"stretches": [(at.line, at.column, len(at.text), name) for at, name in parts]}

    def working(self) -> Json:
        """The working behind one figure, as a tree for the page to fold."""
        if not (figure := self.question.figure):
            raise UsageError("Which figure?")
        file = self._file()
        if file.design and figure.picks:
            file.catalog.narrowed[file.design.draft] = figure.picks
        design = file.catalog.design(file.design.draft) if file.design else None
        if design and figure.part:
            design = next((d for d in design.references.values() if d.name == figure.part), None)
        if design and 0 <= figure.line < len(design.lines):
            with suppress(UsageError):
                tree = working_data(working(design, figure.stat, figure.line))
                return tree | {"round": design.rounds[figure.line] if design.rounds else None}
        raise UsageError("This figure has no working.")

    def odds(self) -> Json:
        """The design in view, or all of the file's, against a target: the table and its chart."""
        from vdesign.api.ranking import target_of, versus_result
        from vdesign.targets.ranking import armors

        file, aim = self._file(), self.question.target
        catalog = file.catalog
        drafts = [file.design.draft] if file.design and not aim.is_whole_file else catalog.drafts()
        designs = [each for each in catalog.all_designs(drafts) if file.gm or not each.gm_only]
        result, html = catalog.result(designs[:MOST_MEMBERS]), None
        if aim.dr is not None and designs:
            ranked = versus_result(result, target_of(aim.dr, aim.armor, aim.range))
            html = report("versus", "html", ranked).decode()
        return {"armors": armors(result.designs), "html": html}

    def search(self) -> Json:
        """Run the search of the design in view, and those of the designs that it names."""
        file = self._file()
        catalog, design, found = file.catalog, file.design, {}
        catalog.progress, catalog.max_candidates = self.progress, None
        shown = preview(file)
        if design and shown["sheet"] and is_search(design.draft):
            found[catalog.fingerprint(design.draft)] = shown["sheet"]["members"][0]["picks"]
        return shown | {"found": found | catalog.winners()}

    def download(self) -> Json:
        """The whole file in the chosen `format`. Options that do not bear on it are ignored."""
        file, options = self._file(), self.question.options
        if (format_ := options.get("format")) not in _FORMATS:
            raise UsageError(f"There is no format {format_}.")
        if format_ == "pdf" and not self.bench.is_local:
            raise UsageError("There is no PDF here. Print the sheet from the browser.")
        if self.bench.enforce:
            _refuse_errors(self._checked(file))
        wanted = {name: options.get(name) for name in WRITERS["build"][format_].options}
        data, result = export(
            file.source,
            format=format_,
            gm=file.gm,
            edition=4 if options.get("fourth_edition") else None,
            host=self.folder,
            progress=self.progress,
            defaults=Options(title=title_of([file.source.path])),
            layout=wanted.get("layout"),
            paper=wanted.get("paper"),
            metric=bool(wanted.get("metric")),
        )
        _refuse_errors(result.diagnostics)
        if not result.designs:
            secret = " Tick Secrets to include the secret ones." if result.withheld else ""
            raise UsageError(f"This file has no designs to download.{secret}")
        warnings = [each.message for each in result.diagnostics if each.code == "not-exported"]
        if result.withheld:
            warnings.append(f"Secret designs were left out: {result.withheld}")
        return {"content": data, "suffix": suffix_of(format_), "warnings": warnings}

    def _bytes(self) -> bytes:
        try:
            return b64decode(self.question.text)
        except ValueError:
            raise UsageError(UNREADABLE) from None

    def _copy(self) -> Copy:
        if copy := self.question.copies.get(self.question.path):
            return copy
        saved = self.folder.saved(self.question.path)
        return Copy(saved, saved)

    def _file(self) -> OpenFile:
        """The page's copy of the open file, with the design that it asks about in view."""
        question, source = self.question, Source(self.question.path, self._copy().text)
        file = OpenFile(self.folder, source, question.found, question.gm and self.bench.is_local)
        if question.line is not None:
            starts = [draft.kind_span.line for draft in file.drafts]
            file.in_view = bisect_right(starts, question.line) - 1
        elif question.design and not file.show(question.design):
            file.in_view = question.design.index
        return file

    def _checked(self, file: OpenFile) -> list[Diagnostic]:
        """Build a file, under any enforced rules, and return its problems."""
        if not self.bench.enforce:
            return file.catalog.build().diagnostics
        from vdesign.campaign.check import check

        return check(file.catalog, self.bench.enforce, False, False).diagnostics

    def _header(self) -> str:
        """What a new file at the top of a campaign starts with, to follow its house rules."""
        rules = self.bench.enforce or RULES
        with suppress(DiagnosticError):
            if names := load([], host=self.folder).loader.open(rules).rulebook_names:
                return f"import {quote(rules)}\nrulebook {names[-1]}\n\n"
        return ""


def _campaign_of(path: Path, host: Host) -> Path:
    """The folder of a file's campaign, widened if need be to hold the file's imports."""
    root = path.parent
    for folder in path.parents:
        if any(host.exists(str(folder / name)) for name in (LOCK, RULES)):
            root = folder
            break
        if host.exists(str(folder / ".git")):
            break
    for file in _with_imports(str(path), host):
        while not Path(host.identity(file)).is_relative_to(root) and root != root.parent:
            root = root.parent
    return root


def _with_imports(path: str, host: Host) -> list[str]:
    return [source.path for source in load([Path(path)], host=host).loader.modules]


def _awaited_search(file: OpenFile) -> Json | None:
    """The size of the long search that the design in view is waiting for, if there is one."""
    design, catalog = file.design, file.catalog
    if not (design and file.rulebook and catalog.is_passed_over(design.draft)):
        return None
    try:
        return {"candidates": f"{catalog.space(catalog.bind(design.draft)).size:,}"}
    except PassedOver:  # The search is that of a design that this one names.
        return {"candidates": None}


def _refuse_errors(problems: list[Diagnostic]) -> None:
    if error := next((each for each in problems if each.severity == "error"), None):
        design = f' in "{error.design}"' if error.design else ""
        raise UsageError(f"Nothing was downloaded, for a problem{design}: {error.message}.")


def _kinds() -> dict[str, str]:
    """The description of each kind of the shipped rules."""

    def described() -> dict[str, str]:
        return {name: part.about or "" for name, part in Shelf(()).library.parts.items()}

    return cache.cached(described, "kinds", Shelf(()).digest)


@once
def _starters() -> dict[str, str]:
    """The text of a first design of each kind, and of a first search."""
    paths = sorted((resources.folder("templates") / "starters").glob(f"*{SUFFIX}"))
    paths.sort(key=lambda path: _STARTER_PLACES.get(path.stem, 0))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}
