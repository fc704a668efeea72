from __future__ import annotations

import sys

import click

from vdesign import api
from vdesign.commands.common import complain, load, rule_options
from vdesign.designs.modules import Overrides
from vdesign.render import pages, reference
from vdesign.source import Source


@click.command("rules")
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option("--file", "path", metavar="PATH", help="Use this file's rules, house rules included.")
@click.option("--format", "format_", type=click.Choice(["text", "md"]), default="text")
@rule_options
def command(words: list[str], path: str | None, format_: str, overrides: Overrides) -> None:
    """Say what can be written: kinds, inputs, values and patches.

    NAME is a kind, input, value, rule or patch, such as gun, ammo, gun.ammo.AP or gatling-rof; or
    "kinds" or "patches" for all of those.
    """
    catalog = load([path], overrides) if path else api.load([Source(api.TEXT, "")], overrides)
    rulebook = catalog.rulebook(catalog.roots[0]) if catalog.roots else None
    if rulebook is None:
        complain(catalog.diagnostics)
        sys.exit(1)
    blocks = reference.lookup(rulebook, " ".join(words)) if words else reference.overview(rulebook)
    sys.stdout.write(pages.as_markdown(blocks) if format_ == "md" else pages.as_text(blocks))
