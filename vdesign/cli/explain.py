from __future__ import annotations

import sys
from collections.abc import Iterator

import click

from vdesign.base.diagnostics import UsageError
from vdesign.base.names import closest, did_you_mean, key, listing, title_key
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import complain, load, rule_options
from vdesign.design.results import Design, Result, Weapon
from vdesign.explain.working import whole_working, working
from vdesign.render.terminal import printable
from vdesign.render.working import render_working

_MOST_NAMED = 8


@click.command("explain")
@click.argument("path")
@click.argument("name", metavar="DESIGN")
@click.argument("words", metavar="[STAT]", nargs=-1)
@click.option("--ammo", metavar="ROUND", help="Explain only this round's line.")
@click.option("--depth", type=click.IntRange(1), help="Show only so many levels.")
@rule_options
def command(
    path: str,
    name: str,
    words: list[str],
    ammo: str | None,
    depth: int | None,
    overrides: Overrides,
) -> None:
    """Show the working behind a stat: formula, values, page, patch and evidence grade.

    With no STAT, show that of every stat. DESIGN may be any part of a name that fits only
    one design.

    \b
    The grades say how we know a rule:
      stated         Lloyd, Pulver or the errata say it
      tool           the licensed program GURPS Vehicle Designer does it
      checked        it also reproduces a published design
      reconstructed  it is inferred, and may differ from the book
    """
    catalog, stat = load([path], overrides), " ".join(words) or None
    result = catalog.build()
    design = _find(result, name)
    if design is None:
        complain([d for d in result.diagnostics if d.design is None or _fits(name, d.design)])
        sys.exit(1)
    sys.stdout.write("\n".join(_explanations(design, stat, ammo, depth)))


def _fits(name: str, title: str) -> bool:
    return title_key(name) in title_key(title)


def _find(result: Result, name: str) -> Design | None:
    """The design that a name picks out, or None if a problem in the files hides it."""
    illegal = [problem.design for problem in result.diagnostics if problem.severity == "error"]
    exact = [design for design in result.designs if title_key(design.name) == title_key(name)]
    if not exact and any(title and title_key(title) == title_key(name) for title in illegal):
        return None
    found = exact or [design for design in result.designs if _fits(name, design.name)]
    if len(found) == 1:
        return found[0]
    if found:
        places = [f'"{each.name}" ({each.file}:{each.line})' for each in found[:_MOST_NAMED]]
        more = ["more"] * (len(found) > _MOST_NAMED)
        raise UsageError(f'"{name}" could be {listing(places + more, "or")}')
    if any(title is None or _fits(name, title) for title in illegal):
        return None
    names = [design.name for design in result.designs]
    hint = did_you_mean(name, names, "`vdesign build` prints their names")
    raise UsageError(f'there is no design "{name}"; {hint}')


def _explanations(
    weapon: Design, stat: str | None, ammo: str | None, depth: int | None
) -> Iterator[str]:
    """One for each line, but lines that come out alike are told together."""
    rounds = weapon.rounds or [""]
    lines = weapon.program.lines if isinstance(weapon, Weapon) else None
    if ammo and lines and (choice := lines.form.choice) and key(ammo) in choice.indexes:
        ammo = choice.names[choice.indexes[key(ammo)]]
    if ammo and key(ammo) not in map(key, rounds):
        hint = (
            f"did you mean `{match}`?" if (match := closest(ammo, rounds)) else "leave out --ammo"
        )
        raise UsageError(f'"{weapon.name}" does not fire `{ammo}`; {hint}')
    told: dict[str, list[str]] = {}
    for line, name in enumerate(rounds):
        if not ammo or key(ammo) == key(name):
            steps = [working(weapon, stat, line)] if stat else whole_working(weapon, line)
            told.setdefault("".join(render_working(step, depth) for step in steps), []).append(name)
    for text, names in told.items():
        firing = f", firing {listing(names)}" if weapon.rounds else ""
        yield f"{printable(f'{weapon.name} ({weapon.rules_title}){firing}')}\n{text}"
