"""The card of a sixth-world weapon."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from vdesign.base.figures import fixed
from vdesign.base.tables import Cell, Table
from vdesign.games.figures import Figures
from vdesign.games.game import Layout
from vdesign.games.notation import modes_text, modifier, slashed, stretch
from vdesign.games.odds import ABOUT_HITS, percent
from vdesign.games.sixth_world.weapon import RANGE_BANDS, SUPPRESSIVE, SixthWorldWeapon


def card(weapon: SixthWorldWeapon, figures: Figures) -> Layout:
    return Layout(
        columns=[
            ("attack", "Attack", weapon.attack.capitalize()),
            ("damage", "DV", slashed(weapon.values) or weapon.damage),
            ("modes", "Modes", modes_text(weapon.modes)),
            (
                "attack_ratings",
                "Attack Ratings",
                str(weapon.attack_ratings or "").replace("-", "–"),
            ),
            ("shots", "Shots", weapon.shots),
            ("max_range", "Max range", Cell(weapon.reach, "m") if weapon.reach else "extreme"),
            ("weight", "Wt", Cell(weapon.weight, "kg")),
            ("availability", "Availability", weapon.availability),
            ("cost", "Cost", Cell(weapon.cost, "¥")),
        ],
        details=[
            ("blast_radius", "Blast radius", Cell(figures["blast_radius"], "m")),
            ("pool", "Pool", Cell(weapon.pool, "die" if weapon.pool == 1 else "dice")),
        ],
        tables=list(_tables(weapon, figures)),
        remarks=[ABOUT_HITS] if weapon.pool else [],
        left_out=("cost", "availability", "one-attack", "burst", "full-auto", "suppressive"),
    )


def _tables(weapon: SixthWorldWeapon, figures: Figures) -> Iterator[Table]:
    bands = figures["range_bands"]
    reaches = [stretch(*band) for band in bands.values()]
    yield Table.of_rows(map(str.capitalize, bands), [reaches], "Range bands (m)")
    yield _fire_modes(weapon, figures["fire_modes"])
    if weapon.pool:
        header = ["Mode", "Dice left", "Mean hits", "At least 1 hit"]
        yield Table.of_rows(header, map(_odds, figures["fire_modes"]), "Odds", leads=1, play=False)
    if penalties := figures["suppression_odds"]:
        chances = ["Chance", *map(percent, penalties.values())]
        yield Table.of_rows(
            ["Penalty of at least", *penalties], [chances], "Suppression", leads=1, play=False
        )
    if figures["blast"]:
        header = ["Zone", "Distance (m)", "DV", "After Hit the Dirt"]
        yield Table.of_rows(header, map(_zone, figures["blast"]), "Blast", leads=1)


def _fire_modes(weapon: SixthWorldWeapon, figures: list[Figures]) -> Table:
    rows = []
    for mode, row in zip(weapon.fire_modes(), figures, strict=True):
        dv = None if row["dv"] is None else str(weapon.values[0]._replace(value=row["dv"]))
        remark = mode.remark
        if mode is SUPPRESSIVE:
            remark += f", to {Cell(weapon.reach, 'm') if weapon.reach else 'extreme range'}"
        dice = modifier(mode.dice), modifier(mode.defence)
        rows.append([mode.name, mode.rounds, *dice, dv, row["attacks"], remark or None])
    header = ["Mode", "Rounds", "Dice", "Defender", "DV", "Attacks", "Also"]
    title = "Spray" if weapon.attack == "spray" else "Fire modes"
    table = Table.of_rows(header, rows, title, leads=1)
    return table._replace(columns=[c._replace(play=c.label != "Attacks") for c in table.columns])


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
    name = zone["zone"].capitalize() + " (blast)" * (zone["zone"] in RANGE_BANDS)
    return [name, stretch(zone["from"], zone["to"]), str(zone["dv"]), str(zone["hit_the_dirt"])]
