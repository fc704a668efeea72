"""Loadouts against as many guns as they have entries."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from catalogs import catalog
from harness import Bench, Row, vdesign, within

_DESIGNS = 50  # of each kind, shared by all the loadouts
_ENTRIES = 8  # in each loadout
_LOCATIONS = ("body", "turret", "cupola", "wings")


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(1_000)
    bench.write("armory.wpn", catalog(("gun", "beam", "bomb"), 3 * _DESIGNS, bench.seed))
    random = Random(bench.seed)
    loadouts = "\n".join(_loadout(number, random) for number in range(count))
    paths = (
        bench.write("loadouts.wpn", f'import "armory.wpn"\n\n{loadouts}'),
        bench.write("guns.wpn", catalog("gun", count * _ENTRIES, bench.seed)),
    )
    for format_ in ("text", "json"):
        ours, guns = bench.measure(*(vdesign("build", path, "--format", format_) for path in paths))
        work = f"{count:,} loadouts to {format_}, against {count * _ENTRIES:,} guns"
        yield within(work, ours, guns, goal=1)


def _loadout(number: int, random: Random) -> str:
    """Four guns, two beams, one sort of bomb and a link."""

    def pick(kind: str, first: int, count: int) -> list[str]:
        return [f'"{kind} {first + 3 * each}"' for each in random.sample(range(_DESIGNS), count)]

    def placed() -> str:
        return f"count: {random.randint(1, 4)}; location: {random.choice(_LOCATIONS)}"

    guns = pick("Gun", 0, 4)
    lines = [
        "tl: 16",
        *(f"weapon {gun} {{ {placed()}; load: {random.randint(10, 5_000)} }}" for gun in guns),
        *(f"weapon {beam} {{ {placed()}; stabilization: full }}" for beam in pick("Beam", 1, 2)),
        *(f"stores {bomb} {{ {placed()} }}" for bomb in pick("Bomb", 2, 1)),
        f'link "Guns" {{ weapons: {guns[0]}, {guns[1]} }}',
    ]
    body = "".join(f"  {line}\n" for line in lines)
    return f'loadout "Loadout {number}" {{\n{body}}}\n'
