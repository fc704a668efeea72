from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from vdesign.api.campaign import lock
from vdesign.base.diagnostics import UsageError
from vdesign.campaign.locating import NAME
from vdesign.campaign.starter import RULES, SOURCE, WORKFLOW, create, installed_from, starter_files
from vdesign.cli.common import complain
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
    source = source or installed_from()
    created = {}
    for name, text in starter_files(source).items():
        try:
            created[name] = create(folder / name, text)
        except OSError as error:
            raise UsageError(f"cannot write {folder / name}: {error.strerror}") from None
        _tell(folder / name, created[name])
    if os.path.lexists(folder / NAME):
        _tell(folder / NAME, created=False)
    elif (result := lock(folder)).ok:
        _tell(folder / NAME, created=True)
    else:
        complain(result.diagnostics)
        sys.exit(f"Mend these, then run `vdesign lock {printable(str(folder))}`.")
    click.echo(f"\nIn that folder, try `vdesign build .` and `vdesign check . --enforce {RULES}`.")
    click.echo("For CI, make it the top of a git repository.")
    if created[WORKFLOW] and not source:
        click.echo(f"Then fill in {SOURCE} in {WORKFLOW}: where pip gets vdesign.")


def _tell(path: Path, created: bool) -> None:
    click.echo(f"{'created' if created else 'kept   '} {printable(str(path))}")
