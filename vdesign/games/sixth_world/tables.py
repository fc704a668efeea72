"""The numbers and notes of the sixth-world document."""

from __future__ import annotations

from typing import NamedTuple


class Mode(NamedTuple):
    """One way to attack, with what it adds to the dice and to the Damage Value."""

    name: str
    needs: str
    rounds: int
    dice: int
    defence: int | None
    dv: int
    targets: int = 1
    repeatable: bool = True
    remark: str = ""


# The rounds that a weapon must hold to have each mode.
MODES = {"SS": 1, "SA": 2, "BF": 2, "FA": 10}

SINGLE = Mode("SS", "SS", 1, 0, 0, 0)
NARROW_BURST = Mode("BF narrow", "BF", 4, -4, -4, 2)
AIMED = (
    SINGLE,
    Mode("SA", "SA", 2, -2, 0, 1),
    NARROW_BURST,
    Mode("BF wide", "BF", 4, -2, 0, 1, targets=2, remark="two targets, half the pool each"),
    Mode("BF last 3", "BF", 3, -3, -3, 1, repeatable=False, remark="with just 3 rounds left"),
    Mode("BF last 2", "BF", 2, -2, -2, 1, repeatable=False, remark="with just 2 rounds left"),
)
FULL_AUTO = Mode("FA", "FA", 10, -6, -6, 0)
FULL_AUTO_RADIUS = 2  # metres
WIDENING_RADIUS, WIDENING_DICE = 2, 2  # what one widening gains, and what it costs (S6)
SAMPLE_WIDENINGS = 3
SUPPRESSIVE = Mode("suppressive", "FA", 20, 0, None, 0, remark="a cone 10 m wide and 2 m tall")
SAMPLE_PENALTIES = range(1, 7)
SPRAYS = (
    Mode("straight", "SS", 1, 0, 0, 0, remark="one target"),
    Mode("wobbly", "SS", 1, 2, 0, -1, remark="about 3 m wide"),
    Mode("sweeping", "SS", 1, 4, 0, -3, remark="10 m wide"),
)

# Distances from the shooter, and from an explosion: two scales that share some names (S2).
RANGE_BANDS = {
    "close": (0, 2),
    "near": (3, 50),
    "medium": (51, 250),
    "far": (251, 500),
    "extreme": (501, None),
}
BLAST_ZONES = {"ground zero": (0, 1), "close": (1, 4), "near": (4, 50)}
WIDEST_BLAST = 50
HIT_THE_DIRT = 2

NOTES = {
    "one-attack": "A fire mode does not call for multiple attacks.",
    "burst": "A wide burst splits the pool between two targets, each as an SA shot. A narrow burst "
    'short of rounds uses the "last" rows.',
    "full-auto": "One roll attacks every valid target in the radius; each defends separately. "
    "Widen only while a die is left.",
    "suppressive": "Major Action; roll weapon skill + Agility. The zone lasts to the end of the "
    "Combat Round unless the shooter moves or acts. Everyone in or next to it loses dice equal to "
    "the hits on all actions, unless wholly unaware of it. Whoever moves in or out rolls Reaction "
    "+ Edge (plus defensive actions such as Dodge) against a threshold of those hits, and on a "
    "failure takes the weapon's DV. Those who stay prone or in full cover cannot be hit and act "
    "normally.",
    "wild-die": "A wobbly or sweeping attack may move extra fast: one die of the pool becomes a "
    "Wild Die.",
    "scatter": "Roll skill + Agility to place it; each hit shortens the scatter. Roll 2D6 for "
    "distance and 2D6 for direction, relative to the line of travel, on the game's scatter table "
    "and diagram (not included). Measure the zones from where it lands.",
    "blast-defence": "Anyone in the radius with a Minor Action to spare may Avoid Incoming to get "
    "away. Otherwise resist damage as usual; Hit the Dirt takes 2 off the DV.",
}
