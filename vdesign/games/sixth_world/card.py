"""The card of a sixth-world weapon."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from vdesign.base.figures import fixed
from vdesign.games.game import Card, Figures
from vdesign.games.notation import slashed
from vdesign.games.odds import ABOUT_HITS, percent
from vdesign.games.printing import amount, bands_table, modifier, numeral, stretch, table
from vdesign.games.sixth_world import tables
from vdesign.games.sixth_world.weapon import SixthWorldWeapon
from vdesign.sheet.sheet import EMPTY, Table


def card(weapon: SixthWorldWeapon, figures: Figures) -> Card:
    return Card(
        columns=[
            ("attack", "Attack", weapon.attack.capitalize()),
            ("damage", "DV", slashed(weapon.damage)),
            ("modes", "Modes", slashed(weapon.modes)),
            ("shots", "Shots", str(weapon.shots or "")),
            ("max_range", "Max range", amount(weapon.max_range, "m") or "extreme"),
            ("weight", "Wt", amount(figures["weight"], "kg")),
        ],
        details=[
            ("blast_radius", "Blast radius", amount(figures["blast_radius"], "m")),
            ("pool", "Pool", amount(weapon.pool, "die" if weapon.pool == 1 else "dice")),
        ],
        tables=list(_tables(weapon, figures)),
        remarks=[ABOUT_HITS] if weapon.pool else [],
    )


def _tables(weapon: SixthWorldWeapon, figures: Figures) -> Iterator[Table]:
    yield bands_table(figures["range_bands"])
    yield _fire_modes(weapon, figures["fire_modes"])
    if weapon.pool:
        header = ["Mode", "Dice left", "Mean hits", "At least 1 hit"]
        yield Table("Odds", header, list(map(_odds, figures["fire_modes"])))
    if penalties := figures["suppression_odds"]:
        chances = ["Chance", *map(percent, penalties.values())]
        yield Table("Suppression", ["Penalty of at least", *penalties], [chances])
    if figures["blast"]:
        header = ["Zone", "Distance (m)", "DV", "After Hit the Dirt"]
        yield Table("Blast", header, list(map(_zone, figures["blast"])))


def _fire_modes(weapon: SixthWorldWeapon, figures: list[Figures]) -> Table:
    rows = []
    for mode, row in zip(weapon.fire_modes(), figures, strict=True):
        dv = EMPTY if row["dv"] is None else str(weapon.damage[0]._replace(value=row["dv"]))
        remark = mode.remark or EMPTY
        if mode is tables.SUPPRESSIVE:
            remark += f", to {amount(weapon.max_range, 'm') or 'extreme range'}"
        dice = modifier(mode.dice), modifier(mode.defence)
        rows.append([mode.name, str(mode.rounds), *dice, dv, numeral(row["attacks"]), remark])
    header = ["Mode", "Rounds", "Dice", "Defender", "DV", "Attacks", "Also"]
    return table("Spray" if weapon.attack == "spray" else "Fire modes", header, rows)


def _odds(row: Figures) -> list[str]:
    return [
        row["mode"],
        " and ".join(map(str, row["dice_left"])) + ("" if row["usable"] else " (unusable)"),
        " and ".join(map(_decimal, row["mean_hits"])),
        " and ".join(map(percent, row["any_hit"])),
    ]


@lru_cache(maxsize=128)
def _decimal(fraction: str) -> str:
    return fixed(float(Fraction(fraction)), 1)


def _zone(zone: Figures) -> list[str]:
    name = zone["zone"].capitalize() + " (blast)" * (zone["zone"] in tables.RANGE_BANDS)
    return [name, stretch(zone["from"], zone["to"]), str(zone["dv"]), str(zone["hit_the_dirt"])]
