"""A file that is being edited: changes to its text, and all that a page shows of it, as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from vdesign.api import load, printing
from vdesign.base import cache
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.host import LOCK, Host
from vdesign.base.names import excerpt
from vdesign.base.source import Source
from vdesign.base.tables import ESTIMATE, MARKS
from vdesign.campaign.starter import RULES
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.catalog import Progress as Progress
from vdesign.catalog.modules import Loader, Overrides
from vdesign.compiler.rulebook import GAMES as GAMES
from vdesign.compiler.rulebook import Shelf
from vdesign.design.clauses import PassedOver, is_search
from vdesign.design.results import Design, Result
from vdesign.editing.document import DesignName as DesignName
from vdesign.editing.document import OpenFile as OpenFile
from vdesign.editing.document import design_name as design_name
from vdesign.editing.edits import Edit as Edit
from vdesign.editing.edits import edited as edited
from vdesign.editing.edits import moved as moved
from vdesign.editing.form import form_view, input_texts
from vdesign.editing.form import unfit_choices as unfit_choices
from vdesign.editing.highlighting import classified
from vdesign.editing.merge import Conflict as Conflict
from vdesign.editing.merge import Merge as Merge
from vdesign.editing.merge import merge as merge
from vdesign.editing.switches import rules_view
from vdesign.explain.working import working
from vdesign.render.formats import LAYOUTS as LAYOUTS
from vdesign.render.formats import WRITERS, Options, suffix_of, title_of
from vdesign.render.html import render_fragment
from vdesign.render.json import diagnostic_data
from vdesign.render.working import working_data
from vdesign.sheet.sheet import sheet_of
from vdesign.syntax.definitions import SHIPPED
from vdesign.syntax.files import parse_file
from vdesign.syntax.parsers import quote
from vdesign.syntax.tokens import legible_words

Json = dict[str, Any]

# A browser is slow to lay out more rows, and nobody reads them there.
_MOST_MEMBERS = 200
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
class Figure:
    stat: str
    line: int = 0
    part: str | None = None  # the name of a design that this one refers to
    picks: dict[str, str] | None = None  # of the member of a family that is meant


@frozen
class Aim:
    dr: float | None = None
    armor: str = "normal"
    range: float = 0  # in yards
    is_whole_file: bool = False


def campaign_of(path: Path, host: Host) -> Path:
    """The folder to serve for a file: its campaign's, and wide enough to hold its imports."""
    root = path.parent
    for folder in path.parents:
        if any(host.exists(str(folder / name)) for name in (LOCK, RULES)):
            root = folder
            break
        if host.exists(str(folder / ".git")):
            break
    for file in files_of(str(path), host):
        while not Path(host.identity(file)).is_relative_to(root) and root != root.parent:
            root = root.parent
    return root


def files_of(path: str, host: Host) -> list[str]:
    """A file, and all that it imports."""
    return [source.path for source in load([Path(path)], host=host).loader.modules]


def campaign_header(host: Host, rules: str | None) -> str:
    """What a new file at the top of a campaign starts with, to follow its house rules."""
    with suppress(DiagnosticError):
        if names := Loader(host, Overrides()).open(rules or RULES).rulebook_names:
            return f"import {quote(rules or RULES)}\nrulebook {names[-1]}\n\n"
    return ""


def imported(
    name: str,
    data: bytes,
    choices: Mapping[str, str],
    host: Host,
    enforce: str | None,
    progress: Progress | None,
) -> Json:
    """A new file for a table or some lines, under the house rules unless a `rulebook` is chosen."""
    from vdesign.api.importing import import_designs

    rulebook = None if enforce else choices.get("rulebook") or None
    house = [Path(enforce or RULES)] if not rulebook and campaign_header(host, enforce) else []
    tl = choices.get("tl", "")
    result = import_designs(
        (name, data),
        *house,
        kind=choices.get("kind") or None,
        tl=int(tl) if tl.isdecimal() else None,
        rulebook=rulebook,
        host=host,
        progress=progress,
    )
    problems: list[Json] = [diagnostic_data(each) | {"fixes": []} for each in result.diagnostics]
    return {"text": result.text, "count": len(result.designs), "problems": problems}


def usual_kinds() -> dict[str, str]:
    """What each kind of the shipped rules is."""
    return cache.cached(
        lambda: {name: part.about or "" for name, part in Shelf(()).library.parts.items()},
        "kinds",
        Shelf(()).digest,
    )


def formats() -> list[Json]:
    writers = WRITERS["build"]
    return [
        {"name": name, "label": label, "options": writers[name].options}
        for name, label in _FORMATS.items()
    ]


def view(file: OpenFile, enforce: str | None) -> Json:
    catalog = file.catalog
    _built(catalog, enforce)
    is_barred = any(each.code == "not-campaign-rules" for each in catalog.diagnostics)
    outcome = _outcome(file)
    problems = catalog.diagnostics
    faulty = {each.design for each in problems if each.severity == "error"}
    designs, twins = [], dict[str, int]()
    for index, draft in enumerate(file.drafts):
        twins[draft.name] = twin = twins.get(draft.name, -1) + 1
        about = {"line": draft.kind_span.line, "is_faulty": draft.name in faulty}
        designs.append({"name": draft.name, "twin": twin, "index": index} | about)
    return outcome | {
        "sheet": None if is_barred else outcome["sheet"],
        "design": designs[file.index] if designs else None,
        "designs": designs,
        "kinds": file.kinds,
        "form": form_view(file, problems),
        "rules": None if enforce else rules_view(file),
        "search": _long_search(file),
    }


def searched(file: OpenFile, progress: Progress | None) -> Json:
    """Run the search of the design in view, and those that it rests on."""
    catalog, draft = file.catalog, file.draft
    catalog.progress, catalog.max_candidates = progress, None
    outcome = _outcome(file)
    found = {}
    if draft and (sheet := outcome["sheet"]) and is_search(draft):
        found[catalog.fingerprint(draft)] = sheet["members"][0]["picks"]
    return outcome | {"found": found | catalog.winners()}


def _built(catalog: Catalog, enforce: str | None) -> Result:
    if not enforce:
        return catalog.build()
    from vdesign.campaign.check import check

    return check(catalog, enforce, False, False)


def _outcome(file: OpenFile) -> Json:
    """What the design in view comes to: its sheet, its ranking, and what is wrong."""
    designs, ranking = _designs(file)
    is_secret = not file.gm and any(each.gm_only for each in designs)
    if is_secret:
        designs, ranking = [], None
    shown = designs[:_MOST_MEMBERS]
    picks = file.draft and file.catalog.narrowed.get(file.draft)
    sheet = shown and {
        "html": render_fragment(shown),
        "members": [
            {"name": each.name, "picks": picks or each.picks, "lines": len(each.rounds) or 1}
            for each in shown
        ],
        "not_shown": len(designs) - len(shown),
        "figures": None if shown[1:] else _figures(file.catalog, shown[0]),
    }
    return {
        "problems": [_problem(each, file.source) for each in file.catalog.diagnostics],
        "sheet": sheet or None,
        "is_secret": is_secret,
        "ranking": ranking,
        "searched": _search_key(file),
    }


def _designs(file: OpenFile) -> tuple[Sequence[Design], Json | None]:
    """What the design in view stands for and, if it is a search, how its best are ranked."""
    draft, catalog = file.draft, file.catalog
    if not (draft and file.kinds):
        return [], None
    if not (file.rulebook and is_search(draft)) or catalog.fingerprint(draft) in catalog.found:
        return catalog.designs(draft), None
    from vdesign.api.ranking import ranking_of
    from vdesign.render.rankings import rankings_html

    if not (ranking := ranking_of(catalog, draft)):
        return [], None
    ranked = [entry.design for entry in ranking.entries]
    best = evolve(ranked[0], name=draft.name, membership=None)
    if not ranked[1:]:
        return [best], None
    return [best], {
        "html": rankings_html([ranking]),
        "members": [{"picks": each.picks} for each in ranked],
        "goals": [each.subject.name for each in ranking.objectives],
    }


def _long_search(file: OpenFile) -> Json | None:
    """The search that the design in view is waiting for."""
    draft, catalog = file.draft, file.catalog
    if not (draft and file.rulebook and catalog.is_passed_over(draft)):
        return None
    with suppress(PassedOver):  # The search is that of a design that this one rests on.
        return {"candidates": f"{catalog.space(catalog.bind(draft)).size:,}"}
    return {"candidates": None}


def _search_key(file: OpenFile) -> str | None:
    """The same while what a search found still holds. A family's sheet rests on all its text."""
    if not (draft := file.draft):
        return None
    text = "" if is_search(draft) else file.source.text[draft.start : draft.end]
    return file.catalog.fingerprint(draft) + (text and cache.digest(text))


def _problem(problem: Diagnostic, source: Source) -> Json:
    span = problem.span
    can_be_opened = span and not span.source.path.startswith(SHIPPED)
    fixes = [fix for fix in problem.fixes if fix.span.source is source]
    return diagnostic_data(problem) | {
        "path": problem.file if can_be_opened else None,
        "length": len(span.text) if span else 0,
        "fixes": [
            {"label": _fix_label(at.text, new), "start": at.start, "end": at.end, "value": new}
            for at, new in fixes
        ],
    }


def _fix_label(old: str, new: str) -> str:
    if not new.strip():
        return f"Remove `{excerpt(old.strip())}`"
    return f"{'Use' if old.strip() else 'Add'} `{excerpt(new.strip())}`"


def _figures(catalog: Catalog, design: Design) -> Json:
    """All that a comparison shows of a design, as groups of [key, label, text]."""
    inputs = [
        (label, label, text) for label, text in input_texts(catalog.kind(design.draft), design)
    ]
    groups = [("round", *each) for each in _lines(design)] + list(_tables(design))
    for name, part in design.references.items():
        title = name.replace("_", " ").capitalize()
        for label, text in input_texts(catalog.kind(part.draft), part):
            inputs.append((f"{name}.{label}", f"{title}: {label}", text))
        groups.append((f"part {name}", title, next(_lines(part))[1]))
    return {
        "name": design.name,
        "rulebook": design.rules_title,
        "is_secret": design.gm_only,
        "groups": [
            {"sort": sort, "title": title, "rows": rows}
            for sort, title, rows in [("inputs", "Changed inputs", inputs), *groups]
        ],
        "note": MARKS[ESTIMATE] if design.estimates else None,
    }


Rows = list[tuple[str, str, str]]


def _lines(design: Design) -> Iterator[tuple[str, Rows]]:
    sheet = sheet_of(design)
    for line in range(sheet.height):
        rows = [(c.stat, c.heading, c.texts[line]) for c in sheet.columns]
        cells = ((c, c.cells[line]) for c in sheet.details)
        rows += ((c.stat, c.label, str(cell)) for c, cell in cells if cell.value is not None)
        yield ", ".join(str(lead.cells[line]) for lead in sheet.leads), rows


def _tables(design: Design) -> Iterator[tuple[str, str, Rows]]:
    for table in sheet_of(design).tables:
        names, *others = table.columns
        rows = [
            (f"{name}: {column.heading}", f"{name}: {column.heading}", column.texts[place])
            for place, name in enumerate(names.texts)
            for column in others
        ]
        yield f"table {table.title}", table.title, rows


def working_of(file: OpenFile, figure: Figure) -> Json:
    """The working behind one figure, as a tree for the page to fold."""
    if file.draft and figure.picks:
        file.catalog.narrowed[file.draft] = figure.picks
    design = file.draft and file.catalog.design(file.draft)
    if design and figure.part:
        design = next((d for d in design.references.values() if d.name == figure.part), None)
    if design and 0 <= figure.line < len(design.lines):
        with suppress(UsageError):
            tree = working_data(working(design, figure.stat, figure.line))
            return tree | {"round": design.rounds[figure.line] if design.rounds else None}
    raise UsageError("This figure has no working.")


def odds(file: OpenFile, target: Aim) -> Json:
    """The design in view, or all of the file's, against a target: the table and its chart."""
    from vdesign.api.ranking import target_of, versus_result
    from vdesign.targets.ranking import armors

    catalog = file.catalog
    drafts = catalog.drafts() if target.is_whole_file or not file.draft else [file.draft]
    designs = [each for each in catalog.all_designs(drafts) if file.gm or not each.gm_only]
    result = catalog.result(designs[:_MOST_MEMBERS])
    answer = {"armors": armors(result.designs), "html": None}
    if target.dr is None or not designs:
        return answer
    ranked = versus_result(result, target_of(target.dr, target.armor, target.range))
    return answer | {"html": printing.report("versus", "html", ranked).decode()}


def colors(text: str) -> list[tuple[int, int, int, str]]:
    """The line, column, length and class of each stretch of a text that has a color."""
    source = Source("", text)
    parts = classified(source, legible_words(parse_file(source)))
    return [(span.line, span.column, len(span.text), name) for span, name in parts]


def exported(
    file: OpenFile,
    choices: Mapping[str, str],
    enforce: str | None,
    progress: Progress | None,
) -> Json:
    """The whole file in the chosen `format`. Options that do not bear on it are ignored."""
    if (format_ := choices.get("format")) not in _FORMATS:
        raise UsageError(f"There is no format {format_}.")
    if enforce:
        _refuse_errors(_built(file.catalog, enforce).diagnostics)
    wanted = {name: choices.get(name) for name in WRITERS["build"][format_].options}
    data, result = printing.export(
        file.source,
        format=format_,
        gm=file.gm,
        edition=4 if choices.get("fourth_edition") else None,
        host=file.host,
        progress=progress,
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


def _refuse_errors(problems: list[Diagnostic]) -> None:
    if error := next((each for each in problems if each.severity == "error"), None):
        design = f' in "{error.design}"' if error.design else ""
        raise UsageError(f"Nothing was downloaded, for a problem{design}: {error.message}.")
