from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.api import Overrides
from vdesign.api.campaign import lock_catalog
from vdesign.base.host import LOCK, portable
from vdesign.cli.common import complain, load, rule_options
from vdesign.render.diagnostics import counted
from vdesign.render.terminal import printable


@click.command("lock")
@click.argument("folder", metavar="DIR", default=".")
@click.option("--force", is_flag=True, help="Replace a lock file that is damaged, or newer.")
@rule_options
def command(folder: str, force: bool, overrides: Overrides) -> None:
    """Record what a folder's sheets say in DIR/vdesign.lock, for `check` to hold them to."""
    result = lock_catalog(load([Path(folder)], overrides), folder, force)
    complain(result.diagnostics)
    path = printable(portable(Path(folder, LOCK)))
    if not result.ok:
        sys.exit(f"{path} was not written.")
    click.echo(f"Locked {counted(len(result.designs), 'design')} in {path}.")
