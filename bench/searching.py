"""`vdesign search` against the baseline, and other spaces against that one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from math import prod
from random import Random

from harness import Bench, Command, Row, baseline, faster, under_megabytes, vdesign, within

_CHOICES = 168  # of the light cannon, for each bore
_CANNON = """gun "Light cannon" {{
  tl: 7..8
  bore: 20 mm..{last:.2f} mm by 0.01 mm
  technology: smoothbore or rifled
  barrel: any
  action: manual repeater or light automatic or heavy automatic
  ammo: solid or APCR
  where damage_dice >= {dice}
  where weight <= 600 lb
  {objectives}
}}
"""
_HOUSE = """rulebook house extends lloyd {
  patch dear-steel {
    add gun.cost.steel: x 1 + log10(1 + weight / 100 lb) when barrel > medium
    add gun.bare_weight.tubes: x 1 + cbrt(bore / 100 mm) / 10 when technology is rifled
    add gun { require stiff: weight > bore * 2 lb/mm else "too light for its bore" }
  }
}
rulebook house
"""
_MISSILE = """missile "Missile" {{
  tl: 7..8
  diameter: 60..259 mm
  warhead: HEAT or HEDP
  warhead_size: any
  motor_weight: 1..{last} lb
  speed: 100..700 yd/s by 25
  where damage >= {dice}d
  where max_range >= 3,000 yd
  minimize cps
}}
"""
_BEAM = """beam "Beam" {{
  tl: 10..13
  beam: laser or x-ray laser or blaster
  output: 100..{last} kJ
  rof: 1/2 or 1 or 2 or 4 or 8
  range: close..extreme
  where damage_dice >= {dice}
  minimize cost
}}
"""
_SMALL_AXES = """gun "Everything" {{
  tl: 6..{last}
  bore: 10..50 mm by 10
  technology: any
  action: any
  barrel: any
  power: any
  quality: any
  mount: any
  options: none or ruggedized or reliable
  ammo: solid or AP or APCR or HE
  where damage_dice >= {dice}
  minimize cost
}}
"""
_WIDE = """gun "Wide" {
  tl: 7
  bore: 2.1 mm..200 mm by 0.1 mm
  technology: any; barrel: any; power: any; action: any; propellant: any; ammo: any
  where damage = "6d×36(2)"
  where half_damage = 4,600 yd
  where weight = 6,480 lb
}
"""


def run(bench: Bench) -> Iterator[Row]:
    bores = bench.scaled(30_000)
    count, dice = bores * _CHOICES, Random(bench.seed).randint(30, 50)

    def search(name: str, text: str) -> Command:
        return vdesign("search", bench.write(f"{name}.wpn", text), "--top", 1, "--format", "json")

    def cannon(dice: int, objectives: str = "minimize cost") -> str:
        return _CANNON.format(last=20 + (bores - 1) / 100, dice=dice, objectives=objectives)

    def length(*others: int) -> int:
        """Of the last axis, for about as many candidates as the cannon has."""
        return round(count / prod(others))

    light = search("cannon", cannon(40))
    others = {
        "Missiles": search(
            "missile", _MISSILE.format(last=max(20, length(2, 200, 2, 5, 25)), dice=dice)
        ),
        "Beams": search(
            "beam", _BEAM.format(last=99 + length(4, 3, 5, 5), dice=bench.scaled(dice // 4))
        ),
        "Ten small axes": search("axes", _SMALL_AXES.format(last=5 + bench.scaled(10), dice=dice)),
        "House rules": search("house", _HOUSE + cannon(bench.scaled(dice))),
        "A frontier": search("frontier", cannon(10, "minimize cost\n  maximize damage_dice")),
    }
    ours, *timings = bench.measure(light, *others.values())
    (theirs,) = bench.measure(baseline("search", count), runs=min(bench.runs, 3), warm_up=False)
    work = f"The light cannon, {count:,} candidates"
    yield faster(f"{work}, against `baseline.py search`", ours, theirs, goal=80)
    same = _winner(ours.output) == _baseline_winner(theirs.output)
    yield Row(f"{work}: the winner", None, None, "same" if same else "differs", "the same", same)
    yield under_megabytes(work, ours, goal=500)
    for name, timing in zip(others, timings, strict=True):
        yield within(f"{name}, about as many candidates, against the cannon", timing, ours, goal=2)
    greediest = max(timings, key=lambda timing: timing.megabytes)
    yield under_megabytes("The most that any of those searches takes", greediest, goal=500)

    (one_gun,) = bench.measure(baseline("catalog", 1, bench.seed), runs=1, warm_up=False)
    yardstick = baseline("build", bench.write("one.wpn", one_gun.output))
    wide, theirs = bench.measure(search("wide", _WIDE), yardstick)
    work = "Three exact figures among 678,585,600 guns"
    yield within(f"{work}, against `baseline.py build` on one", wide, theirs, goal=5)
    yield under_megabytes(work, wide, goal=500)


def _winner(output: str) -> list[str]:
    inputs = json.loads(output)["designs"][0]["inputs"]
    names = [inputs[name] for name in ("technology", "barrel", "action")]
    return [str(inputs["tl"]), f"{inputs['bore']:.2f}", *names, *inputs["ammo"]]


def _baseline_winner(output: str) -> list[str]:
    _, tl, bore, *names = re.findall(r"\w+='?([^',)]*)", output)
    return [tl, f"{float(bore):.2f}", *names]
