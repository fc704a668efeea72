from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.api.site import publish
from vdesign.cli.common import complain
from vdesign.render.diagnostics import counted
from vdesign.render.terminal import printable


@click.command("site")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder to write: a new one, or an earlier site.",
)
@click.option("--title", help="The catalog's title. Default: from the folder's name.")
@click.option("--enforce", metavar="FILE", help="The house rules. Default: the campaign's.")
def command(path: Path, output: Path, title: str | None, enforce: str | None) -> None:
    """Publish a campaign as static files: its catalog, and a workbench that needs no install."""

    def announce(step: str) -> None:
        click.echo(f"{step}, once...", err=True)

    result = publish(path, output, enforce=enforce, title=title, announce=announce)
    complain(result.diagnostics)
    folder = printable(str(output))
    if not result.ok:
        sys.exit(f"{folder} was not written.")
    if result.withheld:
        click.echo(f"Left out {counted(result.withheld, 'gm_only design')}.", err=True)
    click.echo(f"Published {counted(len(result.designs), 'design')} in {folder}.")
    click.echo(f'Put it on any web host, or try it with: python -m http.server -d "{folder}"')
