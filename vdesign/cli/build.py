from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.host import Host, is_wpn
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Overrides
from vdesign.catalog.parallel import printed_in_halves
from vdesign.cli.common import complain, load, paths_argument, rule_options, save
from vdesign.design.results import Result
from vdesign.render.options import FOURTH_EDITION, LAYOUTS, PAPERS, Options, title_of
from vdesign.render.selection import select, with_parts
from vdesign.syntax.files import Switch

_PRINT = ("layout", "paper", "title", "working", "metric")
_TEMPLATE = "template"
# Each format, with the options that bear on it.
_FORMATS = {
    "text": ("working", "metric"),
    "md": ("title", "working", "metric"),
    "html": _PRINT,
    "pdf": _PRINT,
    "json": (),
    "csv": ("metric",),
    "gcs": (),
}
_SUFFIXES = {
    **{f".{name}": name for name in ("md", "html", "pdf", "json", "csv")},
    ".eqp": "gcs",
    ".txt": "text",
    ".markdown": "md",
    ".htm": "html",
    "": "text",
}
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("build")
@paths_argument
@click.option("-o", "--output", type=_FILE, help="Write this file, in the format of its suffix.")
@click.option("--format", "format_", type=click.Choice(list(_FORMATS), case_sensitive=False))
@click.option("--only", metavar="NAME", multiple=True, help="Print this design.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Print designs with this tag.")
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="A page for each weapon (the default), cut-out cards, or dense tables.",
)
@click.option("--paper", type=click.Choice(PAPERS, case_sensitive=False), help="Default: letter.")
@click.option("--title", help="The document's title. Default: from the file's name.")
@click.option("--working", is_flag=True, help="Add every figure's derivation as an appendix.")
@click.option("--metric", is_flag=True, help="Print kilograms, metres and litres.")
@click.option("--edition", type=click.Choice(["3", "4"]), help="4 converts, unofficially, to 4e.")
@click.option("--template", type=_FILE, help="Render this Jinja template of your own.")
@rule_options
def command(
    paths: list[str],
    output: Path | None,
    format_: str | None,
    only: list[str],
    tags: list[str],
    edition: str | None,
    template: Path | None,
    overrides: Overrides,
    **choices: Any,
) -> None:
    """Print the stat blocks of the designs in some files or folders."""
    choices = {name: choice for name, choice in choices.items() if choice}
    format_ = _format(format_, output, template)
    _check_call(format_, output, edition, choices)
    options = Options(**{"title": title_of(paths), **choices})
    if edition == "4" or format_ == "gcs":
        overrides = overrides._replace(switches=(*overrides.switches, Switch(FOURTH_EDITION, True)))
    catalog, data = load(paths, overrides), None
    if format_ in ("text", "json") and not (only or tags or options.working):
        data = _all_printed(catalog, format_, options).encode(errors="backslashreplace")
        result = catalog.result([])
    else:
        result = select(catalog.build(), only, tags)
    if output or format_ != "json":
        complain(result.diagnostics)
    if output and not result.ok:
        sys.exit(1)
    try:
        data = _render(result, format_, options, template, output) if data is None else data
    except DiagnosticError as error:
        complain(error.diagnostics)
        sys.exit(1)
    if output:
        save(output, data, [*result.files, *([str(template)] if template else [])])
    else:
        sys.stdout.buffer.write(data)
    sys.exit(0 if result.ok else 1)


def _format(chosen: str | None, output: Path | None, template: Path | None) -> str:
    if template and chosen:
        raise UsageError("a template makes its own format, so leave out --format")
    if template or chosen or not output:
        return _TEMPLATE if template else chosen or "text"
    if is_wpn(output.name):
        raise UsageError(f"{output} is named as inputs are, and will not be overwritten")
    if output.suffix.lower() not in _SUFFIXES:
        known = ", ".join(filter(None, _SUFFIXES))
        raise UsageError(f"{output.suffix} names no format; use one of {known}, or add --format")
    return _SUFFIXES[output.suffix.lower()]


def _check_call(
    format_: str, output: Path | None, edition: str | None, choices: dict[str, Any]
) -> None:
    for name in choices:
        if name not in _FORMATS.get(format_, _PRINT):
            suited = ", ".join(each for each, names in _FORMATS.items() if name in names)
            raise UsageError(f"--{name} does nothing for {format_}; it is for {suited}")
    if format_ == "gcs" and edition == "3":
        raise UsageError("GCS is for the 4th edition only, so leave out --edition")
    if format_ == "pdf" and not output and sys.stdout.isatty():
        raise UsageError("a terminal cannot show a PDF; name a file, as in -o armory.pdf")


def _all_printed(catalog: Catalog, format_: str, options: Options) -> str:
    """In these formats one design follows another, so two cores can share them."""
    if format_ == "text":
        from vdesign.render.text import render_text

        return printed_in_halves(catalog, partial(render_text, metric=options.metric))
    from vdesign.render.json import json_designs, json_document

    return json_document(printed_in_halves(catalog, json_designs), catalog.diagnostics)


def _render(
    result: Result, format_: str, options: Options, template: Path | None, output: Path | None
) -> bytes:
    if format_ == "pdf":
        from vdesign.render.pdf import render_pdf
        from vdesign.render.progress import progress_bar

        with progress_bar(len(result.designs)) as progress:
            return render_pdf(result.designs, options, progress)
    if template:
        from vdesign.render.custom import render_custom

        source = Host().read(str(template))
        text = render_custom(result.designs, options, source, output.name if output else "")
    else:
        text = _text(result, format_, options)
    return text.encode(errors="backslashreplace")


def _text(result: Result, format_: str, options: Options) -> str:
    match format_:
        case "json":
            from vdesign.render.json import render_json

            return render_json(result)
        case "gcs":
            from vdesign.render.gcs import render_gcs

            text, warnings = render_gcs(result)
            if any(each.severity == "error" for each in warnings):
                raise DiagnosticError(*warnings)
            complain(warnings)
            return text
        case "html":
            from vdesign.render.html import render_html

            return render_html(result.designs, options)
        case "md":
            from vdesign.render.markdown import render_markdown

            return render_markdown(result.designs, options)
        case "csv":
            from vdesign.render.csv import render_csv

            return render_csv(result.designs, options.metric)
    from vdesign.render.text import render_text

    text = render_text(result.designs, options.metric)
    if options.working:
        from vdesign.render.appendix import appendix_text

        text += appendix_text(with_parts(result.designs))
    return text
