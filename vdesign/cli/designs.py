"""The commands that print designs, explain them and their rules, and import them."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

import vdesign
from vdesign.api.printing import export, report
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import STDIN, is_wpn
from vdesign.cli.common import (
    FILE,
    Console,
    ProgressBar,
    as_input,
    complain,
    deliver,
    format_option,
    gm_option,
    output_option,
    paths_argument,
    save,
    selection_options,
    setup_options,
)
from vdesign.render.formats import LAYOUTS, PAPERS, ROWS, TEMPLATE, Options, format_for, title_of

edition_option = click.option(
    "--edition", type=click.Choice([3, 4]), help="4 converts, unofficially, to 4e."
)


@click.command
@paths_argument
@output_option
@format_option("build")
@selection_options("Print")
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
@edition_option
@click.option("--template", type=FILE, help="Render this Jinja template of your own.")
@setup_options
def build(
    paths: list[Path],
    output: Path | None,
    format_: str | None,
    template: Path | None,
    **options: Any,
) -> None:
    """Print the stat blocks of the designs in some files or folders."""
    if template and format_:
        raise UsageError("a template makes its own format, so leave out --format")
    format_ = format_for("build", TEMPLATE if template else format_, output)
    if format_ == "pdf" and not output and sys.stdout.isatty():
        raise UsageError("a terminal cannot show a PDF; name a file, as in -o armory.pdf")
    options["template"] = template and Console().read(str(template))
    title = title_of([str(path).removeprefix(STDIN) for path in paths])
    defaults = Options(title=title, output=str(output or ""), progress=ProgressBar("parts"))
    data, result = export(*paths, format=format_, defaults=defaults, **options)
    deliver(data, result, format_, output, [str(template)] if template else [])


@click.command
@click.argument("path")
@click.argument("name", metavar="DESIGN")
@click.argument("words", metavar="[STAT]", nargs=-1)
@click.option("--ammo", metavar="ROUND", help="Explain only this round's line.")
@click.option("--depth", type=click.IntRange(1), help="Show only so many levels.")
@click.option("--formulas", is_flag=True, help="Also give each rule as a house rule would name it.")
@edition_option
@gm_option
@setup_options
def explain(path: str, name: str, words: list[str], formulas: bool, **options: Any) -> None:
    """Show the working behind a stat, down to the inputs, with each rule's page.

    With no STAT, show that of every stat. DESIGN may be any part of a name that fits only
    one design.
    """
    from vdesign.api.explaining import explain

    found = explain(as_input(path), name, " ".join(words) or None, **options)
    sys.stdout.buffer.write(report("explain", "text", found, Options(formulas=formulas)))


@click.command
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option("--file", "path", metavar="PATH", help="Use this file's rules, house rules included.")
@format_option("page", default="text")
@setup_options
def rules(words: list[str], path: str | None, format_: str, **setup: Any) -> None:
    """Say what can be written: kinds, inputs, values and patches.

    NAME is a kind, input, value, rule or patch, such as gun, ammo, gun.ammo.AP or gatling-rof; or
    "kinds" or "patches" for all of those.
    """
    from vdesign.api.explaining import rules_page

    blocks = rules_page(as_input(path) if path else "", " ".join(words), **setup)
    sys.stdout.buffer.write(report("page", format_, blocks))


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--kind", help="The kind of weapon, where a row does not say.")
@click.option("--tl", type=int, metavar="N", help="The tech level, where a row does not say.")
@click.option("-o", "--output", type=Path, metavar="FILE.wpn", help="Write to this new file.")
@setup_options
def import_(sources: list[str], output: Path | None, **options: Any) -> None:
    """Turn spreadsheets, stat lines and descriptions into designs.

    A source is a .csv, .tsv, .xlsx, .ods, .md or .txt file, or `-`. Inputs that a row leaves out
    are recovered from its figures. Add a .wpn file to use its house rules.
    """
    if output and is_wpn(output.name) and Console().exists(str(output)):
        raise UsageError(f"{output} will not be overwritten; delete it, or use another name")
    options |= {"progress": ProgressBar("designs"), "saved_as": output or "imported.wpn"}
    imported = vdesign.import_designs(*map(as_input, sources), **options)
    complain(imported.diagnostics)
    if imported.text:
        save(output, imported.text.encode(), sources)
    sys.exit(0 if imported.ok else 1)
