"""Say how a design's figures come about, and what the rules let one write."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

from vdesign.api import Input, Setup, build, load
from vdesign.api.printing import FOURTH_EDITION
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import did_you_mean, key, listing, title_key
from vdesign.base.tables import Block
from vdesign.design.results import Design, Result
from vdesign.explain.working import Working, workings

_MOST_NAMED = 8


def explain(
    file: Input,
    name: str,
    stat: str | None = None,
    ammo: str | None = None,
    depth: int | None = None,
    gm: bool = False,
    edition: int | None = None,
    **setup: Unpack[Setup],
) -> list[Working]:
    """Raises `DiagnosticError` if the design is illegal, or a problem in the files may hide it."""
    if edition == 4:
        setup["with_patches"] = [*setup.get("with_patches", ()), FOURTH_EDITION]
    return workings(_find(build(file, gm=gm, **setup), name), stat, ammo, depth)


def rules_page(file: Input, name: str = "", **setup: Unpack[Setup]) -> Iterable[Block]:
    """The reference for a name under a file's rules. Raises `DiagnosticError` if they are wrong."""
    from vdesign.games import GAMES
    from vdesign.render import reference

    catalog = load([file], **setup)
    if game := next((each for each in GAMES.values() if key(each.topic) == key(name)), None):
        return reference.game(game)
    if not (catalog.roots and catalog.kinds(module := catalog.roots[0])):
        raise DiagnosticError(*catalog.diagnostics)
    if not (rulebook := catalog.rulebook(module)):
        return reference.game(GAMES[str(module.game)])
    games = [(each.topic, each.about) for each in GAMES.values()]
    return reference.lookup(rulebook, name) if name else reference.overview(rulebook, games)


def _find(result: Result, name: str) -> Design:
    wanted = title_key(name)
    problems = [d for d in result.diagnostics if d.design is None or wanted in title_key(d.design)]
    illegal = [problem.design for problem in problems if problem.severity == "error"]
    found = [design for design in result.designs if title_key(design.name) == wanted]
    if not found and wanted not in (title_key(title) for title in illegal if title):
        found = [design for design in result.designs if wanted in title_key(design.name)]
    if len(found) == 1:
        return found[0]
    if found:
        places = [f'"{each.name}" ({each.file}:{each.line})' for each in found[:_MOST_NAMED]]
        more = ["more"] * (len(found) > _MOST_NAMED)
        raise UsageError(f'"{name}" could be {listing(places + more, "or")}')
    if illegal:
        raise DiagnosticError(*problems)
    names = [design.name for design in result.designs]
    hint = did_you_mean(name, names, "`vdesign build` prints their names")
    raise UsageError(
        "; ".join(filter(None, [f'there is no design "{name}"', hint, result.withheld_note]))
    )
