from __future__ import annotations

from pathlib import Path

import click

from vdesign.api import Overrides
from vdesign.api.printing import report, select
from vdesign.api.versus import ORDERS, target_of, versus_result
from vdesign.cli.common import (
    deliver,
    gm_option,
    load,
    paths_argument,
    rule_options,
    without_tag_option,
)
from vdesign.render.formats import format_for, formats_of


def _whole(_: click.Context, __: click.Parameter, text: str) -> int:
    """Sheets print DR with a comma."""
    number: int = click.INT(text.replace(",", "") if text[-4:-3] == "," else text)
    return number


@click.command("versus")
@paths_argument
@click.option("--dr", metavar="N", required=True, callback=_whole, help="The target's DR.")
@click.option("--armor", metavar="TYPE", default="normal", help="normal (the default) or laminate.")
@click.option("--range", "distance", metavar="DISTANCE", default="0", help="In yards, or as 2km.")
@click.option("--sort", metavar="KEY", default="chance", help=f"{', '.join(ORDERS)}.")
@click.option("--format", "format_", type=click.Choice(formats_of("versus"), case_sensitive=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file, in the format of its suffix.",
)
@click.option("--only", metavar="NAME", multiple=True, help="Fire this design.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Fire designs with this tag.")
@without_tag_option
@gm_option
@rule_options
def command(
    paths: list[str],
    dr: int,
    armor: str,
    distance: str,
    sort: str,
    format_: str | None,
    output: Path | None,
    only: list[str],
    tags: list[str],
    without_tags: list[str],
    gm: bool,
    overrides: Overrides,
) -> None:
    """Rank every round by its chance of getting through some armor."""
    format_, target = format_for("versus", format_, output), target_of(dr, armor, distance)
    result = select(load(paths, overrides, gm).build(), only, tags, without_tags)
    deliver(report("versus", format_, versus_result(result, target, sort)), result, format_, output)
