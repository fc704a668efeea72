from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.api import Overrides
from vdesign.api.printing import report
from vdesign.api.searching import TOP, search_catalog
from vdesign.base import limits
from vdesign.cli.common import deliver, gm_option, load, paths_argument, rule_options
from vdesign.render.formats import Options, format_for, formats_of

_INTERRUPTED = 130  # as shells report Ctrl-C


@click.command("search")
@paths_argument
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1, limits.FAMILY_ROWS),
    help=f"How many designs to list. Default: {TOP}, or a whole frontier.",
)
@click.option("--format", "format_", type=click.Choice(formats_of("search"), case_sensitive=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file, in the format of its suffix.",
)
@gm_option
@rule_options
def command(
    paths: list[str],
    top: int | None,
    format_: str | None,
    output: Path | None,
    gm: bool,
    overrides: Overrides,
) -> None:
    """List the best designs that meet a file's `where` lines."""
    format_ = format_for("search", format_, output)
    try:
        findings = search_catalog(load(paths, overrides, gm), top)
        data = report("search", format_, findings, Options(output=str(output or "")))
    except KeyboardInterrupt:
        click.get_current_context().close()
        click.echo("The search was stopped, and nothing was written.", err=True)
        sys.exit(_INTERRUPTED)
    deliver(data, findings.result, format_, output)
