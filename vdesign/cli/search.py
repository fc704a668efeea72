from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.base import limits
from vdesign.base.diagnostics import UsageError
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import complain, load, paths_argument, rule_options, save
from vdesign.searching.api import TOP, Findings, search_catalog

_FORMATS = ("text", "json", "csv", "wpn", "html")
_SUFFIXES = {"": "text", ".txt": "text", ".htm": "html"} | {f".{f}": f for f in _FORMATS[1:]}
_INTERRUPTED = 130  # as shells report Ctrl-C


@click.command("search")
@paths_argument
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1, limits.FAMILY_ROWS),
    help=f"How many designs to list. Default: {TOP}, or a whole frontier.",
)
@click.option("--format", "format_", type=click.Choice(_FORMATS, case_sensitive=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file, in the format of its suffix.",
)
@rule_options
def command(
    paths: list[str],
    top: int | None,
    format_: str | None,
    output: Path | None,
    overrides: Overrides,
) -> None:
    """List the best designs that meet a file's `where` lines."""
    format_ = format_ or _format_of(output)
    try:
        findings = search_catalog(load(paths, overrides), top)
        text = _render(findings, format_, output)
    except KeyboardInterrupt:
        click.get_current_context().close()
        click.echo("The search was stopped, and nothing was written.", err=True)
        sys.exit(_INTERRUPTED)
    result, data = findings.result, text.encode(errors="backslashreplace")
    if output or format_ != "json":
        complain(result.diagnostics)
    if not output:
        sys.stdout.buffer.write(data)
    elif result.ok:
        save(output, data, result.files)
    sys.exit(0 if result.ok else 1)


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if suffix not in _SUFFIXES:
        known = ", ".join(filter(None, _SUFFIXES))
        raise UsageError(f"{suffix} names no format; use one of {known}, or add --format")
    return _SUFFIXES[suffix]


def _render(findings: Findings, format_: str, output: Path | None) -> str:
    if format_ == "json":
        from vdesign.render.json import render_json

        return render_json(findings.result)
    if not findings.rankings:
        return ""
    if format_ == "csv":
        from vdesign.render.csv import render_csv

        return render_csv(findings.result.designs)
    if format_ == "wpn":
        from vdesign.render.designs import render_wpn

        return render_wpn(findings.rankings, output.parent if output else Path())
    from vdesign.render import rankings

    render = rankings.rankings_html if format_ == "html" else rankings.rankings_text
    return render(findings.rankings)
