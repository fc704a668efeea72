from __future__ import annotations

import sys

import click

from vdesign.api import Overrides
from vdesign.api.campaign import check_catalog
from vdesign.api.printing import report
from vdesign.cli.common import load, paths_argument, rule_options
from vdesign.render.formats import Options, formats_of
from vdesign.render.terminal import wants_color


@click.command("check")
@paths_argument
@click.option(
    "--format",
    "format_",
    type=click.Choice(formats_of("check"), case_sensitive=False),
    default="text",
    help="github gives annotations, and sarif is for code scanning.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--enforce", metavar="FILE", help="Hold every design to the rulebook in this file.")
@click.option("--locked", is_flag=True, help="Fail if any design is not in a vdesign.lock.")
@click.option("--no-lock", is_flag=True, help="Do not compare figures with vdesign.lock.")
@rule_options
def command(
    paths: list[str],
    format_: str,
    strict: bool,
    enforce: str | None,
    locked: bool,
    no_lock: bool,
    overrides: Overrides,
) -> None:
    """Report every problem in some files or folders, and any figure that differs from the lock."""
    result = check_catalog(load(paths, overrides), enforce, not no_lock, locked)
    options = Options(color=wants_color(sys.stdout))
    sys.stdout.buffer.write(report("check", format_, result, options))
    sys.exit(1 if (result.diagnostics if strict else not result.ok) else 0)
