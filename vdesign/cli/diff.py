from __future__ import annotations

import sys

import click

from vdesign.api import Overrides
from vdesign.api.campaign import diff_catalog
from vdesign.api.printing import report
from vdesign.cli.common import complain, load, paths_argument, rule_options
from vdesign.render.formats import formats_of


@click.command("diff")
@paths_argument
@click.option(
    "--from", "before", metavar="RULES", help="The old rules. By default, the files' own."
)
@click.option("--to", "after", metavar="RULES", help="The new rules. By default, the files' own.")
@click.option("--lock", metavar="FILE", help="Compare with this copy of the lock file.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(formats_of("diff"), case_sensitive=False),
    default="text",
)
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@rule_options
def command(
    paths: list[str],
    before: str | None,
    after: str | None,
    lock: str | None,
    format_: str,
    exit_code: bool,
    overrides: Overrides,
) -> None:
    """Show what a change of rules does to some designs, and which patch does it.

    RULES is a rulebook and any switches, as in "lloyd without gatling-rof". --rulebook, --with
    and --without are added to the new rules. With no rules named, compare with vdesign.lock.
    """
    found = diff_catalog(load(paths, Overrides()), before, after, overrides, lock)
    if format_ != "json":
        complain(found.diagnostics)
    if format_ == "json" or found.ok or found.designs or found.unchanged:
        sys.stdout.buffer.write(report("diff", format_, found))
    sys.exit(1 if not found.ok or (exit_code and found.differs) else 0)
