"""The card of an alt.War weapon."""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.tables import Cell, Table
from vdesign.games.altwar.weapon import (
    BANDS,
    BLAST_DICE,
    DOT_IN_FULL,
    FASTEST_INTERVAL,
    AltWarWeapon,
)
from vdesign.games.figures import Figures
from vdesign.games.game import Layout
from vdesign.games.notation import modes_text, modifier, slashed, stretch
from vdesign.games.odds import ABOUT_HITS, percent

_AIRS = {"clear": "Clear", "light": "Light fog", "heavy": "Heavy fog"}
_ABOUT_FOG = "Fog stands for fog, rain, mist, smoke or anything else that obscures light."
_ABOUT_SOAK = "Soak dice: the target's own + armor + Coverage (up to the armor) + cover modifier."


def card(weapon: AltWarWeapon, figures: Figures) -> Layout:
    direct, not_paralysed = figures["direct_damage"], figures["not_paralysed"]
    if not_paralysed:
        target = f"soak {weapon.soak} and Willpower {weapon.willpower}"
        not_paralysed = f"{percent(not_paralysed)} with {target}"
    stacked = weapon.charges > 1
    remarks = {
        _ABOUT_FOG: figures["fog"],
        _ABOUT_SOAK: figures["blast"],
        ABOUT_HITS: figures["blast"] or not_paralysed,
    }
    return Layout(
        columns=[
            ("attack", "Attack", weapon.attack.capitalize().replace("Dot", DOT_IN_FULL)),
            ("damage", "Damage", slashed(weapon.damage)),
            ("ap", "AP", slashed(map(modifier, figures["ap"] or ()))),
            ("modes", "Modes", modes_text(weapon.modes)),
            ("shots", "Shots", weapon.shots),
            ("strength", "Strength", weapon.strength),
            ("max_range", "Max range", Cell(weapon.max_range, "m")),
            ("weight", "Wt", Cell(weapon.weight, "kg")),
        ],
        details=[
            ("second_soak", "Second soak against", figures["second_soak"]),
            ("not_paralysed", "Not paralysed", not_paralysed),
            ("charges", "Charges", weapon.charges if stacked else None),
            ("stack_bonus", "Stack bonus", modifier(figures["stack_bonus"]) if stacked else None),
            ("direct_damage", "Direct damage", direct and f"{direct} + net hits"),
            ("blast_base", "Blast damage", figures["blast_base"]),
            ("blast_radius", "Blast radius", Cell(figures["blast_radius"], "m")),
            ("delay", "Delay", weapon.delay),
            ("duration", "Duration", weapon.duration),
        ],
        tables=list(_tables(weapon, figures)),
        remarks=[remark for remark, applies in remarks.items() if applies],
        left_out=("blast-cover", "blast-armor", "dot"),
    )


def _tables(weapon: AltWarWeapon, figures: Figures) -> Iterator[Table]:
    if figures["fog"]:
        yield _fog(figures["fog"], figures["range_bands"])
    if figures["blast"]:
        yield _falloff(figures["blast"], weapon.soak)
        yield _staging(figures["staging"])
        header = ["Charges", "Blast damage", "Radius (m)", "Direct damage"]
        rows = (row.values() for row in figures["stacking"])
        yield Table.of_rows(header, rows, "Stacking", leads=1, play=False)
    if figures["dot"]:
        yield _dot(figures["dot"])


def _fog(fog: Figures, bands: Figures | None) -> Table:
    *header, extreme = (
        f"{name.capitalize()} {stretch(*bands[name])} m" if bands else name.capitalize()
        for name in BANDS
    )
    rows = [
        [_AIRS[air], *(str(damage or "ineffective") for damage in damages)]
        for air, damages in fog.items()
    ]
    return Table.of_rows(
        ["Air", *header, f"{extreme} (to line of sight)"], rows, "Damage by range", leads=1
    )


def _falloff(rings: list[Figures], soak: int | None) -> Table:
    rows = [
        [
            stretch(ring["from"], ring["to"]),
            str(ring["damage"]),
            percent(ring["unhurt"]) if ring["unhurt"] else None,
        ]
        for ring in rings
    ]
    return Table.of_rows(
        ["Distance (m)", "Damage", f"Unhurt with soak {soak}, no cover"], rows, "Blast", leads=1
    )


def _staging(staging: Figures) -> Table:
    added = range(BLAST_DICE + 1)
    rows = [
        [cover, str(len(odds) - 1), *map(percent, odds), *[None] * (len(added) - len(odds))]
        for cover, odds in staging.items()
    ]
    rows[-1][0] = f"{rows[-1][0]} or more"
    header = ["Cover", "Dice", *map("+{}".format, added)]
    return Table.of_rows(header, rows, "What the blast's dice add", leads=1, play=False)


def _dot(figures: list[Figures]) -> Table:
    rows = [list(map(str, row.values())) for row in figures]
    if figures[0]["delay"] == 0:
        rows[0][-1] += f" ({FASTEST_INTERVAL})"
    return Table.of_rows(
        ["Hits to resist", "Delay", "One box fills every"], rows, "Damage over time", leads=1
    )
