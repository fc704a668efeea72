"""The commands that rank designs: `search` and `versus`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from vdesign.api import ranking
from vdesign.api.printing import report
from vdesign.base import limits
from vdesign.cli.common import (
    deliver,
    format_option,
    gm_option,
    output_option,
    paths_argument,
    selection_options,
    setup_options,
)
from vdesign.render.formats import Options, format_for

_INTERRUPTED = 130  # as shells report Ctrl-C


@click.command
@paths_argument
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1, limits.FAMILY_ROWS),
    help="How many designs to list. Default: 10, or a whole frontier.",
)
@format_option("search")
@output_option
@gm_option
@setup_options
def search(paths: list[Path], format_: str | None, output: Path | None, **options: Any) -> None:
    """List the best designs that meet a file's `where` lines."""
    format_ = format_for("search", format_, output)
    try:
        findings = ranking.search(*paths, **options)
        data = report("search", format_, findings, Options(output=str(output or "")))
    except KeyboardInterrupt:
        click.get_current_context().close()
        click.echo("The search was stopped, and nothing was written.", err=True)
        sys.exit(_INTERRUPTED)
    deliver(data, findings.result, format_, output)


def _whole(_context: click.Context, _option: click.Parameter, text: str) -> int:
    """Sheets print DR with a comma."""
    number: int = click.INT(text.replace(",", "") if text[-4:-3] == "," else text)
    return number


@click.command
@paths_argument
@click.option("--dr", metavar="N", required=True, callback=_whole, help="The target's DR.")
@click.option("--armor", metavar="TYPE", default="normal", help="normal (the default) or laminate.")
@click.option("--range", metavar="DISTANCE", default="0", help="In yards, or as 2km.")
@click.option("--sort", metavar="KEY", default="chance", help=f"{', '.join(ranking.ORDERS)}.")
@format_option("versus")
@output_option
@selection_options("Fire")
@gm_option
@setup_options
def versus(paths: list[Path], format_: str | None, output: Path | None, **options: Any) -> None:
    """Rank every round by its chance of getting through some armor."""
    format_ = format_for("versus", format_, output)
    ranked = ranking.versus(*paths, **options)
    deliver(report("versus", format_, ranked), ranked.result, format_, output)
