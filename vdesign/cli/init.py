from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.api.campaign import RULES, SOURCE, WORKFLOW, init
from vdesign.base.host import portable
from vdesign.cli.common import Console, complain
from vdesign.render.terminal import printable


@click.command("init")
@click.argument(
    "folder", metavar="DIR", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--source",
    metavar="URL",
    help="Where the workflow's pip gets vdesign. By default, the address that it came from.",
)
def command(folder: Path, source: str | None) -> None:
    """Start a campaign: house rules, weapons, a lock, a workflow and pre-commit hooks.

    A file that is already there is kept as it is.
    """
    created, source, locking = init(folder, source, Console())
    for path, is_new in created.items():
        click.echo(f"{'created' if is_new else 'kept   '} {printable(portable(path))}")
    if locking and not locking.ok:
        complain(locking.diagnostics)
        sys.exit(f"Mend these, then run `vdesign lock {printable(str(folder))}`.")
    click.echo(f"\nIn that folder, try `vdesign build .` and `vdesign check . --enforce {RULES}`.")
    click.echo("For CI, make it the top of a git repository.")
    if created[folder / WORKFLOW] and not source:
        click.echo(f"Then fill in {SOURCE} in {WORKFLOW}: where pip gets vdesign.")
