"""Random catalogs of legal designs, under the default rulebook.

Sizes are drawn from continuous ranges, so that a catalog seldom says the same thing twice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

Inputs = dict[str, object]

_BARRELS = ("extremely short", "very short", "short", "medium", "long", "very long")
_SIZES = ("small", "modest", "normal", "big", "huge")
_QUALITIES = ("cheap", "normal", "normal", "fine accurate", "fine reliable")


def _between(random: Random, low: float, high: float) -> float:
    """Spread evenly over the orders of magnitude."""
    return round(low * float((high / low) ** random.random()), 2)


def _gun(random: Random) -> Inputs:
    bore = _between(random, 4, 160)
    rounds = ("solid", "AP", "HP", "APS") if bore < 20 else ("solid", "APCR", "HE", "HEAT", "APDS")
    return {
        "tl": random.randint(7, 10),
        "bore": f"{bore} mm",
        "technology": random.choice(("smoothbore", "rifled")),
        "barrel": random.choice(_BARRELS),
        "action": random.choice(("breechloader", "fast autoloader", "heavy automatic")),
        "ammo": random.choice(rounds),
        "quality": random.choice(_QUALITIES),
    }


def _beam(random: Random) -> Inputs:
    return {
        "tl": random.randint(10, 13),
        "beam": random.choice(("laser", "x-ray laser", "blaster", "flamer", "stunner", "maser")),
        "output": f"{_between(random, 100, 1e6)} kJ",
        "rof": random.choice(("1/2", 1, 2, 4, 8)),
        "range": random.choice(("close", "normal", "long", "very long", "extreme")),
        "quality": random.choice(_QUALITIES),
    }


def _thrower(random: Random) -> Inputs:
    projectile, mechanism, strongest = random.choice(
        (
            ("bolt", "spring", 75),
            ("bolt", "torsion", 150),
            ("stone", "torsion", 500),
            ("stone", "counterweight", 2000),
        )
    )
    return {
        "tl": random.randint(2, 7),
        "projectile": projectile,
        "mechanism": mechanism,
        "strength": random.randint(8, strongest),
        "quality": random.choice(_QUALITIES),
    }


def _projector(random: Random) -> Inputs:
    return {
        "tl": random.randint(6, 10),
        "projector": random.choice(("flamethrower", "water cannon")),
        "flow": f"{_between(random, 3, 30)} gal/s",
        "range": f"{_between(random, 5, 44)} yd",
        "gallons": _between(random, 5, 500),
    }


def _launcher(random: Random) -> Inputs:
    return {
        "tl": random.randint(6, 11),
        "action": random.choice(("disposable", "muzzleloader", "breechloader", "slow autoloader")),
        "diameter": f"{_between(random, 40, 600)} mm",
        "max_load": f"{_between(random, 2, 4000)} lb",
        "tubes": random.randint(1, 8),
    }


def _payload(random: Random, diameter: float) -> Inputs:
    return {
        "tl": random.randint(7, 11),
        "diameter": f"{diameter} mm",
        "warhead": random.choice(("HE", "HEAT", "HEC", "HEDP", "HESH")),
        "warhead_size": random.choice(_SIZES),
    }


def _propelled(random: Random, speed: float, guidance: Sequence[str]) -> Inputs:
    diameter = _between(random, 100, 600)
    return _payload(random, diameter) | {
        "guidance": random.choice(guidance),
        "motor_weight": f"{round((diameter / 50) ** 3 * random.uniform(1.5, 2.7), 1)} lb",
        "speed": f"{speed} yd/s",
    }


def _missile(random: Random) -> Inputs:
    return _propelled(random, _between(random, 100, 700), ("none", "IRH", "SALH", "ARH", "RCG"))


def _torpedo(random: Random) -> Inputs:
    return _propelled(random, _between(random, 10, 50), ("none", "PSH", "ASH", "WG"))


def _bomb(random: Random) -> Inputs:
    smart: Inputs = {"style": "smart", "guidance": random.choice(("SALH", "RTVG", "IIRH"))}
    style = random.choice(({"style": "iron"}, {"style": "retarded"}, smart))
    return {**_payload(random, _between(random, 80, 600)), **style}


def _mine(random: Random) -> Inputs:
    trigger = random.choice(("contact", "proximity", "pressure", "command"))
    return _payload(random, _between(random, 40, 600)) | {"trigger": trigger}


_MAKERS: dict[str, Callable[[Random], Inputs]] = {
    "gun": _gun,
    "beam": _beam,
    "thrower": _thrower,
    "projector": _projector,
    "launcher": _launcher,
    "missile": _missile,
    "torpedo": _torpedo,
    "bomb": _bomb,
    "mine": _mine,
}
KINDS = tuple(_MAKERS)


def random_inputs(kind: str, random: Random) -> Inputs:
    return _MAKERS[kind](random)


def catalog(kinds: str | Sequence[str], count: int, seed: int) -> str:
    """The text of designs named "Gun 0", "Beam 1" and so on, taking the kinds in turn."""
    kinds = [kinds] if isinstance(kinds, str) else kinds
    random = Random(seed)
    designs = []
    for number in range(count):
        kind = kinds[number % len(kinds)]
        fields = "".join(f"  {name}: {value}\n" for name, value in _MAKERS[kind](random).items())
        designs.append(f'{kind} "{kind.title()} {number}" {{\n{fields}}}\n')
    return "\n".join(designs)


def mixed(count: int, seed: int) -> str:
    return catalog(KINDS, count, seed)
