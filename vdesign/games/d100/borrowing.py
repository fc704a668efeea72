"""The d100 inputs that a GURPS design can fill in. All of this is reconstructed."""

from __future__ import annotations

from fractions import Fraction
from math import floor

from vdesign.games.d100.notations import RateOfFire
from vdesign.games.fields import Values
from vdesign.games.notation import FARTHEST, MOST_SHOTS
from vdesign.games.odds import round_half_up
from vdesign.games.physique import Physique

DESIGN_KINDS = ("gun", "beam", "thrower", "projector", "launcher")

_HEAVIEST_BASIC = 12  # kg
_LONGEST_SEMI, _LONGEST_FULL = 3, 10


def borrow(physique: Physique, stated: Values) -> dict[str, object]:
    if stated.get("class") == ("melee",):
        return {"weight": physique.kg}
    return {
        "weight": physique.kg,
        "class": (_class(physique),),
        "range": physique.reach and _range(physique.reach),
        "clip": physique.shots,
        "rof": _rof(physique, held=stated.get("clip", physique.shots) or MOST_SHOTS),
    }


def _class(physique: Physique) -> str:
    if (
        physique.grip in ("tripod", None)
        or physique.kind == "launcher"
        or physique.recoilless
        or (physique.kg or 0) > _HEAVIEST_BASIC
    ):
        return "heavy"
    return "pistol" if physique.grip == "pistol" else "basic"


def _range(reach: Fraction) -> Fraction:
    """Extreme range ends at the design's reach."""
    metres = reach / 4
    step = 5 if metres >= 10 else 1
    return Fraction(min(max(2, round_half_up(metres / step) * step), FARTHEST))


def _rof(physique: Physique, held: int) -> RateOfFire:
    semi = min(_LONGEST_SEMI, held) if physique.semi and held > 1 else 0
    full = min(floor(physique.rate), _LONGEST_FULL, held) if physique.auto else 0
    if full <= max(semi, 1):
        full = 0
    return RateOfFire(int(physique.selective or not full), semi, full)
