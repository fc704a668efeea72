from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign import api
from vdesign.campaign.locating import NAME
from vdesign.campaign.locking import lock
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import complain, rule_options
from vdesign.cli.progress import ProgressBar
from vdesign.render.diagnostics import counted
from vdesign.render.terminal import printable


@click.command("lock")
@click.argument("folder", metavar="DIR", default=".")
@click.option("--force", is_flag=True, help="Replace a lock file that is damaged, or newer.")
@rule_options
def command(folder: str, force: bool, overrides: Overrides) -> None:
    """Record a folder's printed stats in DIR/vdesign.lock, for `check` to hold them to."""
    catalog = api.load([Path(folder)], overrides)
    catalog.progress = ProgressBar("candidates")
    result = lock(catalog, folder, force)
    complain(result.diagnostics)
    path = printable(str(Path(folder, NAME)))
    if not result.ok:
        sys.exit(f"{path} was not written.")
    click.echo(f"Locked {counted(len(result.designs), 'design')} in {path}.")
