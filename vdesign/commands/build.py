from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.commands.common import complain, load, paths_argument, rule_options, save
from vdesign.designs.modules import Overrides
from vdesign.designs.results import Result


@click.command("build")
@paths_argument
@click.option("--format", "format_", type=click.Choice(["text", "json"]))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))
@rule_options
def command(
    paths: list[str], format_: str | None, output: Path | None, overrides: Overrides
) -> None:
    """Print the stat blocks of the designs in some files or folders."""
    format_ = format_ or ("json" if output and output.suffix == ".json" else "text")
    result = load(paths, overrides).build()
    if output or format_ != "json":
        complain(result.diagnostics)
    if not output:
        sys.stdout.write(_render(result, format_))
    elif result.ok:
        save(output, _render(result, format_).encode(), result.files)
    sys.exit(0 if result.ok else 1)


def _render(result: Result, format_: str) -> str:
    if format_ == "json":
        from vdesign.render.json import render_json

        return render_json(result)
    from vdesign.render.text import render_text

    return render_text(result.designs)
