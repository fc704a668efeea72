from __future__ import annotations

import sys

import click

from vdesign.api import Overrides
from vdesign.api.explaining import explain
from vdesign.api.printing import report
from vdesign.base.diagnostics import DiagnosticError
from vdesign.cli.common import complain, gm_option, load, rule_options
from vdesign.render.formats import Options


@click.command("explain")
@click.argument("path")
@click.argument("name", metavar="DESIGN")
@click.argument("words", metavar="[STAT]", nargs=-1)
@click.option("--ammo", metavar="ROUND", help="Explain only this round's line.")
@click.option("--depth", type=click.IntRange(1), help="Show only so many levels.")
@click.option("--formulas", is_flag=True, help="Also give each rule as a house rule would name it.")
@gm_option
@rule_options
def command(
    path: str,
    name: str,
    words: list[str],
    ammo: str | None,
    depth: int | None,
    formulas: bool,
    gm: bool,
    overrides: Overrides,
) -> None:
    """Show the working behind a stat, down to the inputs, with each rule's page.

    With no STAT, show that of every stat. DESIGN may be any part of a name that fits only
    one design.
    """
    catalog = load([path], overrides, gm)
    try:
        found = explain(catalog, name, " ".join(words) or None, ammo, depth)
    except DiagnosticError as error:
        complain(error.diagnostics)
        sys.exit(1)
    sys.stdout.buffer.write(report("explain", "text", found, Options(formulas=formulas)))
