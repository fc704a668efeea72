"""The registry of formats: for each report, its formats and the function that writes each.

A function is imported when it is first used, since Jinja and Typst are slow to load.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from operator import attrgetter
from pathlib import PurePath
from typing import Literal, NamedTuple, get_args

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.host import is_wpn
from vdesign.base.source import Source

Layout = Literal["sheet", "cards", "catalog"]
Paper = Literal["letter", "a4"]
Rows = Literal["rounds", "designs"]

LAYOUTS, PAPERS, ROWS = map(get_args, (Layout, Paper, Rows))
_CHOICES = {"layout": LAYOUTS, "paper": PAPERS, "rows": ROWS}
TEMPLATE = "template"  # the format of a user's own template


class Options(NamedTuple):
    """The caller's choices for a document."""

    layout: Layout = "sheet"
    paper: Paper = "letter"
    title: str = "Armory"
    working: bool = False
    formulas: bool = False  # in the working, the rules as they are written too
    metric: bool = False
    rows: Rows = "rounds"  # what each row of a CSV file is
    template: Source | None = None
    output: str = ""  # the path that the document will be saved under
    color: bool = False
    # Called with the name of a task, the steps done, and the steps in all.
    progress: Callable[[str, int, int], None] | None = None


PLAIN = Options()


class Writer(NamedTuple):
    """A function that returns text or bytes, alone or with a list of diagnostics."""

    function: str  # within this package
    reads: str = ""  # the attribute of the report that it takes, if not the whole
    options: tuple[str, ...] = ()  # the options that it takes. With any, it is given the Options.


_PRINT = ("layout", "paper", "title", "working", "metric")

WRITERS = {
    # of a Result
    "build": {
        "text": Writer("text.render_text", "designs", ("working", "metric")),
        "md": Writer("markdown.render_markdown", "designs", ("title", "working", "metric")),
        "html": Writer("html.render_html", "designs", _PRINT),
        "pdf": Writer("pdf.render_pdf", "designs", _PRINT),
        "json": Writer("json.render_json"),
        "csv": Writer("csv.render_csv", "designs", ("metric", "rows")),
        "gcs": Writer("gcs.render_gcs"),
        TEMPLATE: Writer("custom.render_custom", "designs", (*_PRINT, "template")),
    },
    # of a Result
    "check": {
        "text": Writer("diagnostics.render_check", options=("color",)),
        "json": Writer("json.render_json"),
        "github": Writer("ci.render_annotated"),
        "sarif": Writer("ci.render_sarif", "diagnostics"),
    },
    # of Findings
    "search": {
        "text": Writer("rankings.rankings_text", "rankings"),
        "json": Writer("json.render_json", "result"),
        "csv": Writer("csv.render_csv", "result.designs"),
        "wpn": Writer("designs.render_wpn", "rankings", ("output",)),
        "html": Writer("rankings.rankings_html", "rankings"),
    },
    # of a Versus
    "versus": {
        "text": Writer("versus.versus_text"),
        "json": Writer("versus.versus_json"),
        "csv": Writer("versus.versus_csv"),
        "md": Writer("versus.versus_markdown"),
        "html": Writer("versus.versus_html"),
    },
    # of Workings
    "explain": {"text": Writer("working.render_workings", options=("formulas",))},
    # of a Diff
    "diff": {
        "text": Writer("diff.render_diff_text"),
        "md": Writer("diff.render_diff_markdown"),
        "json": Writer("diff.render_diff_json"),
    },
    # of Blocks
    "page": {"text": Writer("text.as_text"), "md": Writer("markdown.as_markdown")},
}

# The first suffix of a format is the one that it is saved with.
SUFFIXES = {
    ".txt": "text",
    ".md": "md",
    ".markdown": "md",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".json": "json",
    ".csv": "csv",
    ".eqp": "gcs",
    ".wpn": "wpn",
    ".sarif": "sarif",
}


class Rendering(NamedTuple):
    data: bytes
    diagnostics: Sequence[Diagnostic] = ()  # of the format, such as a design that it cannot hold


def render(report: str, format_: str, subject: object, options: Options = PLAIN) -> Rendering:
    writer = _writer(report, format_)
    module, _, name = writer.function.partition(".")
    function = getattr(import_module(f"{__package__}.{module}"), name)
    subject = attrgetter(writer.reads)(subject) if writer.reads else subject
    made = function(subject, options) if writer.options else function(subject)
    data, problems = made if isinstance(made, tuple) else (made, ())
    return Rendering(
        data if isinstance(data, bytes) else data.encode(errors="backslashreplace"), problems
    )


def formats_of(report: str) -> list[str]:
    """The formats that `--format` may name."""
    return [name for name in WRITERS[report] if name != TEMPLATE]


def suffix_of(format_: str) -> str:
    return next(suffix for suffix, name in SUFFIXES.items() if name == format_)


def format_for(report: str, chosen: str | None, output: PurePath | None = None) -> str:
    """The format that was chosen, or else that of the output's suffix, or else text."""
    suffix = output.suffix.lower() if output else ""
    if SUFFIXES.get(suffix) == "pdf" and chosen not in (None, "pdf"):
        maker = "a template" if chosen == TEMPLATE else f"--format {chosen}"
        raise UsageError(f"{maker} makes text, so {output} would be no PDF")
    if chosen or not suffix:
        return chosen or "text"
    known = {suffix: name for suffix, name in SUFFIXES.items() if name in WRITERS[report]}
    if suffix in known:
        return known[suffix]
    if is_wpn(suffix):
        raise UsageError(f"{output} is named as inputs are, and will not be overwritten")
    raise UsageError(f"{suffix} names no format; use one of {', '.join(known)}, or add --format")


def check_options(report: str, format_: str, given: Mapping[str, object]) -> None:
    """Refuse an option that would do nothing, and a value that it cannot have."""
    for name, value in given.items():
        if name in _CHOICES and value not in _CHOICES[name]:
            raise UsageError(f"--{name} must be one of {', '.join(_CHOICES[name])}")
        if name not in _writer(report, format_).options:
            suited = (each for each in formats_of(report) if name in WRITERS[report][each].options)
            message = f"--{name} does nothing for {format_}"
            raise UsageError(f"{message}; it is for {', '.join(suited) or 'no format'}")


def title_of(paths: Sequence[str]) -> str:
    """`heavy-weapons.wpn` is "Heavy weapons"."""
    stem = PurePath(paths[0]).stem if len(paths) == 1 else ""
    words = stem.replace("-", " ").replace("_", " ").strip(" .")
    return words[:1].upper() + words[1:] or PLAIN.title


def _writer(report: str, format_: str) -> Writer:
    if format_ not in WRITERS[report]:
        raise UsageError(f"there is no format {format_}; use {', '.join(formats_of(report))}")
    return WRITERS[report][format_]
