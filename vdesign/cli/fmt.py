from __future__ import annotations

import sys

import click

from vdesign.api import Overrides
from vdesign.api.formatting import format_files
from vdesign.base.host import STDIN
from vdesign.cli.common import complain, load, paths_argument
from vdesign.render.terminal import printable


@click.command("fmt")
@paths_argument
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if a file would change.")
def command(paths: list[str], check: bool) -> None:
    """Rewrite files in the canonical layout and spelling; `-` is formatted to standard output."""
    done = format_files(load(paths, Overrides()), rewrite=not check)
    for path in done.untidy:
        if check or path != STDIN:
            print("would format" if check else "formatted", printable(path))
    if not check:
        sys.stdout.write(done.texts.get(STDIN, ""))
    complain(done.diagnostics)
    failed = any(each.severity == "error" for each in done.diagnostics)
    sys.exit(1 if failed or (check and done.untidy) else 0)
