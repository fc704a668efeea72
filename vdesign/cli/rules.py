from __future__ import annotations

import sys
from collections.abc import Iterable

import click

from vdesign import api
from vdesign.api.printing import report
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.base.tables import Block
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import complain, load, rule_options
from vdesign.games import GAMES
from vdesign.render import reference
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
    blocks = _page(" ".join(words), path, overrides)
    sys.stdout.buffer.write(report("page", format_, blocks))


def _page(name: str, path: str | None, overrides: Overrides) -> Iterable[Block]:
    catalog = load([path], overrides) if path else api.load([Source(api.TEXT, "")], overrides)
    module = catalog.roots[0] if catalog.roots else None
    named = (game for game in GAMES if key(game) == key(name))
    if game := next(named, module.game if module else None):
        return reference.game(GAMES[game])
    rulebook = catalog.rulebook(module) if module else None
    if rulebook is None:
        complain(catalog.diagnostics)
        sys.exit(1)
    games = [(game, each.about) for game, each in GAMES.items()]
    return reference.lookup(rulebook, name) if name else reference.overview(rulebook, games)
