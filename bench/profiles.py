"""Profiles against guns, the largest dice pools, and what the other games cost a GURPS file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

from catalogs import catalog
from harness import Bench, Command, Row, vdesign, within

Inputs = dict[str, object]


def _d100(random: Random) -> Inputs:
    return {
        "class": random.choice(("pistol", "basic", "heavy")),
        "range": f"{random.randint(10, 400)}m",
        "rof": f"S/{random.randint(2, 4)}/{random.choice(('–', 6, 10))}",
        "damage": f"{random.randint(1, 5)}d10+{random.randint(0, 12)} {random.choice('EXRI')}",
        "pen": random.randint(0, 10),
        "clip": random.randint(10, 200),
        "reload": random.choice(("Half", "Full", "2Full")),
        "special": ", ".join(random.sample(("Reliable", "Tearing", "Flame", "Blast (3)"), 2)),
        "weight": f"{random.uniform(1, 60):.1f} kg",
        "cost": f"{random.randint(10, 9000):,}",
    }


def _sixth_world(random: Random) -> Inputs:
    return {
        "damage": f"{random.randint(2, 8)}P",
        "modes": random.choice(("SS", "SA", "SA/BF", "SA/BF/FA")),
        "shots": f"{random.randint(20, 250)}(c)",
        "max_range": random.randint(20, 1500),
        "pool": random.randint(4, 18),
        "weight": f"{random.uniform(1, 20):.1f} kg",
    }


def _altwar(random: Random) -> Inputs:
    blast = {"charges": random.randint(1, 100), "soak": random.randint(3, 20)}
    attacks: list[Inputs] = [
        {"attack": "laser", "ranges": f"50/{random.randint(100, 400)}/800"},
        {"attack": "flame", "delay": random.randint(0, 9)},
        {"attack": "electrical", "soak": blast["soak"], "willpower": random.randint(0, 6)},
        {"attack": "explosive", **blast},
    ]
    return random.choice(attacks) | {"damage": random.randint(2, 12), "ap": random.randint(-6, 0)}


GAMES: dict[str, Callable[[Random], Inputs]] = {
    "d100": _d100,
    "sixth-world": _sixth_world,
    "altwar": _altwar,
}
LARGEST: dict[str, Inputs] = {
    "d100": {"class": "melee or thrown", "range": 9, "damage": "20d100-100 X", "sb": 1},
    "sixth-world": {"damage": 99, "modes": "SA/BF/FA", "pool": 50},
    "altwar": {"attack": "explosive", "damage": 40, "charges": 1_000_000, "soak": 60},
}


def _file(game: str, profiles: list[Inputs]) -> str:
    text = [f"rulebook {game}\n"]
    for number, inputs in enumerate(profiles):
        lines = "".join(f"  {name}: {value}\n" for name, value in inputs.items())
        text.append(f'profile "Profile {number}" {{\n{lines}}}\n')
    return "\n".join(text)


def run(bench: Bench) -> Iterator[Row]:
    count, random = bench.scaled(1000), Random(bench.seed)
    many = {game: [draw(random) for _ in range(count)] for game, draw in GAMES.items()}
    yield from _against_guns(bench, many, count, f"{count:,} profiles of `{{}}`")
    largest = {game: [inputs] for game, inputs in LARGEST.items()}
    yield from _against_guns(bench, largest, 1, "The largest dice pool of `{}`")
    yield _start_up(bench)


def _against_guns(
    bench: Bench, games: dict[str, list[Inputs]], count: int, work: str
) -> Iterator[Row]:
    paths = [bench.write("guns.wpn", catalog("gun", count, bench.seed))]
    paths += (bench.write(f"{game}.wpn", _file(game, games[game])) for game in games)
    guns, *timings = bench.measure(*(vdesign("build", path) for path in paths))
    for game, timing in zip(games, timings, strict=True):
        yield within(f"{work.format(game)}, against as many guns", timing, guns, goal=3)


def _start_up(bench: Bench) -> Row:
    """Counted rather than timed, since what is never imported takes no time."""
    gun = vdesign("build", bench.write("gun.wpn", catalog("gun", 1, bench.seed)))
    (timing,) = bench.measure(gun)
    script = "import atexit, sys, runpy; atexit.register(lambda: print(*sys.modules)); "
    script += "runpy.run_module('vdesign', run_name='__main__')"
    python, _, _, *arguments = gun.arguments
    modules = bench.once(Command((python, "-c", script, *arguments))).output.split()
    loaded = sum(name.startswith("vdesign.games") for name in modules)
    measured = f"{loaded} modules of the other games loaded"
    return Row("One gun", timing, None, measured, "none", "vdesign.cli" in modules and not loaded)
