from __future__ import annotations

import sys

import click

from vdesign.commands.common import load, paths_argument, rule_options
from vdesign.designs.modules import Overrides
from vdesign.render.diagnostics import render_diagnostics
from vdesign.render.json import render_json
from vdesign.render.terminal import wants_color


@click.command("check")
@paths_argument
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text")
@rule_options
def command(paths: list[str], format_: str, overrides: Overrides) -> None:
    """Report every problem in some files or folders."""
    result = load(paths, overrides).build()
    if format_ == "json":
        sys.stdout.write(render_json(result))
    else:
        sys.stdout.write(render_diagnostics(result.diagnostics, wants_color(sys.stdout)))
    sys.exit(0 if result.ok else 1)
