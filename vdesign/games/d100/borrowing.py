"""The d100 inputs that a GURPS design can fill in. All of this is reconstructed."""

from __future__ import annotations

from fractions import Fraction
from math import floor

from vdesign.games.borrowing import Physical
from vdesign.games.d100.notations import RateOfFire
from vdesign.games.fields import Values
from vdesign.games.notation import FARTHEST, MOST_SHOTS
from vdesign.games.odds import round_half_up

_HEAVIEST_BASIC = 12  # kg
_LONGEST_SEMI, _LONGEST_FULL = 3, 10


def borrow(facts: Physical, stated: Values) -> dict[str, object]:
    if stated.get("class") == ("melee",):
        return {"weight": facts.kg}
    return {
        "weight": facts.kg,
        "class": (_class(facts),),
        "range": facts.reach and _range(facts.reach),
        "clip": facts.shots,
        "rof": _rof(facts, held=stated.get("clip", facts.shots) or MOST_SHOTS),
    }


def _class(facts: Physical) -> str:
    if (
        facts.grip in ("tripod", None)
        or facts.kind == "launcher"
        or facts.recoilless
        or (facts.kg or 0) > _HEAVIEST_BASIC
    ):
        return "heavy"
    return "pistol" if facts.grip == "pistol" else "basic"


def _range(reach: Fraction) -> Fraction:
    """Extreme range ends at the design's reach."""
    metres = reach / 4
    step = 5 if metres >= 10 else 1
    return Fraction(min(max(2, round_half_up(metres / step) * step), FARTHEST))


def _rof(facts: Physical, held: int) -> RateOfFire:
    semi = min(_LONGEST_SEMI, held) if facts.semi and held > 1 else 0
    full = min(floor(facts.rate), _LONGEST_FULL, held) if facts.auto else 0
    if full <= max(semi, 1):
        full = 0
    return RateOfFire(int(facts.selective or not full), semi, full)
