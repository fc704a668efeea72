"""The physical facts of a GURPS design, which are all that crosses between games.

No source converts between these games. The thresholds here and in each game's `borrow` are chosen
so that ordinary firearms land near the real d100 profiles.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import floor, inf
from typing import Any, NamedTuple

from vdesign.design.results import Design
from vdesign.games.notation import FARTHEST, MOST_SHOTS, Rating
from vdesign.games.odds import round_half_up
from vdesign.runtime.values import Rate

_KG_PER_LB = Fraction("0.45359237")
_METRES_PER_YARD = Fraction("0.9144")


class Physical(NamedTuple):
    """A fact that the design lacks, or has as 0, is None."""

    kind: str
    grip: str | None
    recoilless: bool
    selective: bool
    kg: Fraction | None
    reach: Fraction | None  # in metres
    rate: float  # shots per second
    shots: int | None

    @property
    def auto(self) -> bool:
        return self.rate >= 4

    @property
    def semi(self) -> bool:
        return self.selective if self.auto else self.rate >= 3


def physical_facts(design: Design) -> Physical:
    inputs, stats, kind = design.inputs, design.lines[0], design.kind
    grip = inputs.get("grip")
    pounds = _fact(stats, "loaded_weight" if grip else "weight")
    shots = _fact(stats, "shots") if grip or kind != "gun" else None
    return Physical(
        kind,
        grip,
        recoilless="recoilless" in inputs.get("options", ()),
        selective=kind == "beam" or inputs.get("action") == "light automatic",
        kg=pounds and Fraction(max(1, round_half_up(pounds * _KG_PER_LB * 10)), 10),
        reach=_reach(kind, stats) if kind != "launcher" else _missile_reach(design),
        rate=1 if kind == "projector" else _rate(design.facts[0]["rof"]),
        shots=min(floor(shots or 0), MOST_SHOTS) or None,
    )


def _fact(stats: Mapping[str, Any], name: str) -> Fraction | None:
    value = stats.get(name)
    return Fraction(str(value)) if isinstance(value, int | float) and value > 0 else None


def _reach(kind: str, stats: Mapping[str, Any]) -> Fraction | None:
    # Max is how far a shot can carry, and would put every pistol in the farthest band.
    half_damage = None if kind == "projector" else _fact(stats, "half_damage")
    yards = half_damage or _fact(stats, "max_range")
    return yards and yards * _METRES_PER_YARD


def _missile_reach(launcher: Design) -> Fraction | None:
    missile = launcher.references.get("missile")
    return _reach(missile.kind, missile.lines[0]) if missile else None


def _rate(rof: object) -> float:
    rate = Rate.read(rof) if isinstance(rof, str) else rof  # A house rule may make it text.
    if isinstance(rate, Rate):
        return rate.per_second if rate.reloads else 1
    return rate if isinstance(rate, int | float) and rate else 1


def shadowrun_inputs(facts: Physical, given: Mapping[str, Any]) -> dict[str, Any]:
    """What a design offers to both of the Shadowrun games. Only alt.War has HV."""
    shots = given.get("shots", facts.shots and Rating(facts.shots))
    held = shots.value if shots else inf
    modes = {
        "SS": True,
        "SA": facts.semi and held >= 2,
        "BF": facts.auto and facts.selective and held >= 4,
        "FA": facts.auto and held >= 10,
        "HV": facts.rate > 20 and held >= 10,
    }
    return {
        "weight": facts.kg,
        "shots": shots,
        "max_range": facts.reach and min(max(1, round_half_up(facts.reach)), FARTHEST),
        "modes": tuple(mode for mode, has in modes.items() if has),
    }
