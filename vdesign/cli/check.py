from __future__ import annotations

import sys

import click

from vdesign.campaign.checking import check
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import load, paths_argument, rule_options
from vdesign.design.results import Result
from vdesign.render.diagnostics import render_count, render_diagnostics
from vdesign.render.terminal import wants_color


@click.command("check")
@paths_argument
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json", "github", "sarif"], case_sensitive=False),
    default="text",
    help="github gives annotations, and sarif is for code scanning.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--enforce", metavar="FILE", help="Hold every design to the rulebook in this file.")
@click.option("--no-lock", is_flag=True, help="Do not compare figures with vdesign.lock.")
@rule_options
def command(
    paths: list[str],
    format_: str,
    strict: bool,
    enforce: str | None,
    no_lock: bool,
    overrides: Overrides,
) -> None:
    """Report every problem in some files or folders, and any figure that differs from the lock."""
    catalog = load(paths, overrides)
    result = check(catalog, catalog.loader.folders, enforce, lock=not no_lock)
    sys.stdout.write(_render(result, format_))
    if format_ in ("text", "github"):
        sys.stdout.write(render_count(result))
    sys.exit(1 if (result.diagnostics if strict else not result.ok) else 0)


def _render(result: Result, format_: str) -> str:
    if format_ == "text":
        return render_diagnostics(result.diagnostics, wants_color(sys.stdout))
    if format_ == "json":
        from vdesign.render.json import render_json

        return render_json(result)
    from vdesign.render.ci import render_github, render_sarif

    return (render_github if format_ == "github" else render_sarif)(result.diagnostics)
