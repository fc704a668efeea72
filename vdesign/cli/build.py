from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from vdesign.api import Overrides, printing
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.cli.common import (
    Console,
    complain,
    deliver,
    gm_option,
    load,
    paths_argument,
    rule_options,
    without_tag_option,
)
from vdesign.cli.progress import ProgressBar
from vdesign.render import formats
from vdesign.render.formats import LAYOUTS, PAPERS, ROWS, TEMPLATE, Options

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("build")
@paths_argument
@click.option("-o", "--output", type=_FILE, help="Write this file, in the format of its suffix.")
@click.option(
    "--format", "format_", type=click.Choice(formats.formats_of("build"), case_sensitive=False)
)
@click.option("--only", metavar="NAME", multiple=True, help="Print this design.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Print designs with this tag.")
@without_tag_option
@gm_option
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="A page for each weapon (the default), cut-out cards, or dense tables.",
)
@click.option("--paper", type=click.Choice(PAPERS, case_sensitive=False), help="Default: letter.")
@click.option("--title", help="The document's title. Default: from the file's name.")
@click.option("--working", is_flag=True, help="Add every figure's derivation as an appendix.")
@click.option("--metric", is_flag=True, help="Print kilograms, metres and litres.")
@click.option(
    "--rows",
    type=click.Choice(ROWS, case_sensitive=False),
    help="A CSV row for each round (the default), or for each design.",
)
@click.option("--edition", type=click.Choice(["3", "4"]), help="4 converts, unofficially, to 4e.")
@click.option("--template", type=_FILE, help="Render this Jinja template of your own.")
@rule_options
def command(
    paths: list[str],
    output: Path | None,
    format_: str | None,
    only: list[str],
    tags: list[str],
    without_tags: list[str],
    gm: bool,
    edition: str | None,
    template: Path | None,
    overrides: Overrides,
    **choices: Any,
) -> None:
    """Print the stat blocks of the designs in some files or folders."""
    if template and format_:
        raise UsageError("a template makes its own format, so leave out --format")
    format_ = formats.format_for("build", TEMPLATE if template else format_, output)
    if format_ == "pdf" and not output and sys.stdout.isatty():
        raise UsageError("a terminal cannot show a PDF; name a file, as in -o armory.pdf")
    try:
        choices["template"] = template and Console().read(str(template))
    except DiagnosticError as error:
        complain(error.diagnostics)
        sys.exit(1)
    defaults = Options(
        title=formats.title_of(paths), output=str(output or ""), progress=ProgressBar("parts")
    )
    options = printing.options_for(format_, choices, defaults)
    rules = printing.rules_for(format_, int(edition) if edition else None, overrides)
    catalog = load(paths, rules, gm)
    data, result = printing.export_catalog(catalog, format_, options, only, tags, without_tags)
    deliver(data, result, format_, output, [str(template)] if template else [])
