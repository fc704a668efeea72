"""The numbers and notes of the alt.War document."""

from __future__ import annotations

SHAPED = "shaped charge"
BLASTS = ("explosive", SHAPED)
ATTACKS = ("laser", "flame", "electrical", *BLASTS, "dot")
MODES = ("SS", "SA", "BF", "FA", "HV")
FLAME_MODES = ("FA",)

BANDS = ("short", "medium", "long", "extreme")  # A1
FOG = {"clear": 0, "light": 1, "heavy": 2}  # damage lost in each band past short

SECOND_SOAK = 2

STACK = 3  # so many times the charges add 1 to the damage
SAMPLE_CHARGES = (1, 3, 9, 27)
BLAST_DICE = 4

SAMPLE_HITS = range(7)
# By delay number. Each later one is twice as many hours.
INTERVALS = (
    "1 second", "1 round", "2 rounds", "5 rounds", "1 minute",
    "2 minutes", "5 minutes", "15 minutes", "30 minutes", "1 hour",
)  # fmt: skip
FASTEST_INTERVAL = "initiative passes 2, 3 and 4"

NOTES = {
    "laser-recoil": "No recoil: automatic fire does not raise the Strength requirement.",
    "laser-sweep": "These modes sweep the beam onto and across targets.",
    "laser-immunity": "Not a normal weapon: Immunity to Normal Weapons does not help.",
    "laser-flight": "No time of flight, except over distances in space.",
    "laser-range": "Uses sniper rifle ranges; extreme range runs to line of sight.",
    "flame-nozzle": "The nozzle (cone or stream) sets the Full Auto option. Switching, as from "
    "walking fire to a wide burst, takes a change firing mode action.",
    "flame-cover": "Ignores cover.",
    "flame-visibility": "The target need not be seen; visibility penalties are halved (A2).",
    "flame-ignites": "The fuel sticks: anyone hit catches fire. Expect the scenery around user and "
    "target to burn as well.",
    "shock-targets": "The second soak affects most machines and creatures with a nervous system "
    "(metahumans, drones); not spirits or trees.",
    "shock-normal": "The first soak is against Normal damage, which does little to non-living "
    "targets.",
    "shock-paralysis": "The second soak adds Willpower (drones have none), ignores net hits and "
    "does no damage. It paralyses for one round for each wound box that it would have filled.",
    "shaped": "The first damage (and AP) is for what it hit or was fixed to, plus net hits from "
    "the attack or Demolitions test, without the blast's dice. The second is for everything "
    "around.",
    "blast-roll": "The user's skill adds nothing to the blast. It rolls 4 dice against everything "
    "in its radius, and each hit adds 1 to the damage before soak. It never misses and allows no "
    "defense roll.",
    "blast-cover": "The cover modifier comes off the blast's dice and is added to the soak dice. "
    "An aware target in heavy cover may make a Defense Roll and add its hits to the soak.",
    "blast-armor": "Add the armor's Coverage to its rating, at most doubling it. On Hardened armor "
    "the addition is Hardened too.",
    "dot": "Resist as against immediate damage of that kind; hits lengthen the delay and do not "
    "reduce the damage. Boxes keep filling until the source is removed or the dose runs out (an "
    "antidote may shorten that).",
}
