"""Whatever a design says, it gets sound figures or a diagnostic.

Values are drawn from each kind's own inputs. Few wholly random designs are legal, so most are a
legal one with a few inputs changed: at first the examples, and then all that have been found.
"""

import json
from math import isfinite
from random import Random

import pytest
from support import SPECS

import vdesign
from vdesign.compiler.library import library_of
from vdesign.compiler.rulebook import Shelf
from vdesign.render.json import render_json
from vdesign.render.text import render_text

pytestmark = pytest.mark.slow

GENERATIONS, DESIGNS = 6, 100
SIGNED = {"ht_modifier", "rcl", "bulk_4e"}
ROUND = 'missile "Round" { tl: 7; diameter: 70 mm; warhead: HE; motor: 18 lb; speed: 600 yd/s }\n'

RULEBOOKS = {
    "ve2": "rulebook ve2\n",
    "lloyd": "rulebook lloyd\n",
    "every patch": "".join(f"with {patch}\n" for patch in library_of(()).patches),
}


def random_number(random, input_):
    low, high = input_.bounds
    edges = [0, -1, 1, *(bound for bound in (low, high) if bound is not None)]
    if random.random() < 0.1:
        return random.choice(edges)
    if input_.form.sort != "number":
        return random.randint(int(low or 1), int(high or 10 ** random.randint(1, 3)))
    size = 10 ** (random.uniform(-6, 9) if random.random() < 0.2 else random.uniform(0, 2.7))
    return float(f"{size:.{random.randint(1, 3)}g}")


def random_value(random, input_):
    form = input_.form
    if form.choice:
        names = form.choice.names if random.random() < 0.1 else form.choice.available
        count = 1 if form.sort == "choice" else random.randint(1, min(2, len(names)))
        return ", ".join(random.sample(names, count))
    if form.sort in ("text", "design"):
        return random.choice(['"Round"', '"sleep gas"'])
    number = f"{random_number(random, input_):.9f}".rstrip("0").rstrip(".")
    return (
        f"1/{number}" if form.sort == "rate" and random.random() < 0.3 else f"{number} {form.unit}"
    )


def random_design(random, program, parents):
    if random.random() < 0.9:
        design = dict(random.choice(parents))
        changed = random.sample(program.inputs, random.randint(1, 3))
    else:
        design = {}
        changed = [
            each
            for each in program.inputs
            if random.random() < (0.15 if each.default else 0.6 if each.applies else 1)
        ]
    for input_ in changed:
        if design.pop(input_.name, None) is None or random.random() < 0.8:
            design[input_.name] = random_value(random, input_)
    return design


def assert_sound(result, texts):
    faults = [each for each in result.diagnostics if each.code == "formula-fault"]
    assert [(fault.message, texts[fault.design]) for fault in faults[:1]] == []
    refused = {each.design for each in result.diagnostics if each.severity == "error"}
    built = {design.name for design in result.designs}
    assert built ^ refused == {"Round", *texts}
    for design in result.designs:
        for stat, value in (item for line in design.lines for item in line.items()):
            if isinstance(value, int | float):
                assert isfinite(value) and (value >= 0 or stat in SIGNED), (
                    stat,
                    texts[design.name],
                )
    assert len(json.loads(render_json(result))["designs"]) == len(built)
    assert "Round" in render_text(result.designs)


@pytest.fixture(scope="module")
def examples():
    return vdesign.build(SPECS / "armory", SPECS / "arsenal", SPECS / "published").designs


@pytest.mark.parametrize("rulebook", RULEBOOKS)
@pytest.mark.parametrize("kind", [kind for kind in Shelf(()).rulebook().kinds if kind != "loadout"])
def test_a_random_design_gets_figures_or_a_diagnostic(kind, rulebook, examples):
    header = RULEBOOKS[rulebook] + ROUND
    program = vdesign.build(header).designs[0].rules.program(kind)
    parents = [
        {line.name.text: line.value.text for line in design.draft.fields}
        for design in examples
        if design.kind == kind and not (design.draft.like or design.references)
    ]
    random, legal = Random(kind + rulebook), []
    for _ in range(GENERATIONS):
        pool = parents + legal
        designs = {f"D{n}": random_design(random, program, pool) for n in range(DESIGNS)}
        texts = {
            name: f'{kind} "{name}" {{ {"; ".join(map(": ".join, inputs.items()))} }}\n'
            for name, inputs in designs.items()
        }
        result = vdesign.build(header + "".join(texts.values()))
        assert_sound(result, texts)
        legal += [designs[design.name] for design in result.designs if design.name in designs]

    assert 0.1 < len(legal) / (GENERATIONS * DESIGNS) < 0.9
