from __future__ import annotations

import sys

import click

from vdesign import api
from vdesign.api import Overrides
from vdesign.api.explaining import rules_page
from vdesign.api.printing import report
from vdesign.base.source import Source
from vdesign.cli.common import complain, load, rule_options
from vdesign.render.formats import formats_of


@click.command("rules")
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option("--file", "path", metavar="PATH", help="Use this file's rules, house rules included.")
@click.option("--format", "format_", type=click.Choice(formats_of("page")), default="text")
@rule_options
def command(words: list[str], path: str | None, format_: str, overrides: Overrides) -> None:
    """Say what can be written: kinds, inputs, values and patches.

    NAME is a kind, input, value, rule or patch, such as gun, ammo, gun.ammo.AP or gatling-rof; or
    "kinds" or "patches" for all of those.
    """
    catalog = load([path], overrides) if path else api.load([Source(api.TEXT, "")], overrides)
    if (blocks := rules_page(catalog, " ".join(words))) is None:
        complain(catalog.diagnostics)
        sys.exit(1)
    sys.stdout.buffer.write(report("page", format_, blocks))
