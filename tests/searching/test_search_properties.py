"""Search against building every member as a plain design, on random spaces of every kind."""

from itertools import product
from math import inf
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import ROOT

import vdesign
from vdesign import api
from vdesign.api.ranking import search
from vdesign.design.evaluation import scopes
from vdesign.runtime.primitives import FAULTS
from vdesign.searching import blocks, columns, solver
from vdesign.searching.evaluator import Variable

# The first value of each input makes a legal design. The others often do not.
_PAYLOAD = {
    "tl": ["8", "7", "5", "11"],
    "diameter": ["120 mm", "40 mm", "6 in", "300 mm"],
    "warhead": ["HE", "HEAT", "nuclear", "CHEM", "solid"],
    "warhead_size": ["normal", "small", "huge"],
    "yield": ["default", "0.01 kT", "1 kT"],
}
INPUTS = {
    "gun": {
        "tl": ["8", "4", "6", "7", "11"],
        "bore": ["30 mm", "2 mm", "7.62 mm", "20 mm", ".50 cal", "105 mm"],
        "technology": ["rifled", "smoothbore", "electromag"],
        "action": ["light automatic", "muzzleloader", "revolver", "electric gatling"],
        "barrel": ["medium", "very short", "extremely long"],
        "rof": ["default", "3", "12"],
        "ammo": ["solid", "HE, APCR", "default", "CHEM", "HEAT, solid, APDS", "shotshell"],
        "options": ["none", "reliable", "recoilless, ruggedized"],
        "grip": ["default", "pistol", "tripod"],
        "filler": ["default", '"sleep gas"'],
    },
    "beam": {
        "tl": ["11", "8", "9", "14"],
        "beam": ["laser", "blaster", "flamer", "stunner", "electrostun"],
        "output": ["900 kJ", "10 kJ", "3 MJ", "default"],
        "rof": ["default", "1/4", "4", "20"],
        "range": ["default", "close", "extreme"],
        "grip": ["default", "pistol"],
        "cell": ["default", "C"],
    },
    "thrower": {
        "tl": ["3", "1", "6"],
        "projectile": ["stone", "bolt"],
        "mechanism": ["torsion", "spring", "counterweight"],
        "strength": ["40", "4", "12", "75", "900"],
        "quality": ["normal", "cheap", "fine accurate"],
    },
    "projector": {
        "tl": ["7", "4", "9"],
        "projector": ["flamethrower", "water cannon", "squirt gun"],
        "flow": ["10 gal/s", "1 gal/s", "default"],
        "range": ["20 yd", "5 yd", "200 yd"],
        "gallons": ["default", "5", "200"],
        "size": ["medium", "light"],
    },
    "launcher": {
        "tl": ["8", "5", "7"],
        "action": ["breechloader", "disposable", "revolver", "heavy automatic"],
        "missile": ['"Dart"', '"Spear"', "none"],
        "tubes": ["1", "4"],
        "max_load": ["default", "2 lb", "500 lb"],
        "diameter": ["default", "70 mm"],
    },
    "missile": _PAYLOAD
    | {
        "guidance": ["none", "IRH", "SALH", "WG"],
        "motor_weight": ["30 lb", "0.5 lb", "100 kg"],
        "speed": ["300 yd/s", "20 yd/s", "1,500 yd/s"],
        "warheads": ["1", "3"],
    },
    "torpedo": _PAYLOAD
    | {
        "guidance": ["none", "PSH", "IRH"],
        "motor_weight": ["30 lb", "400 lb"],
        "speed": ["20 yd/s", "75 yd/s"],
    },
    "bomb": _PAYLOAD | {"style": ["iron", "smart", "retarded"], "guidance": ["default", "SALH"]},
    "mine": _PAYLOAD
    | {"trigger": ["contact", "pressure"], "detonation_weight": ["default", "9 lb"]},
}
ROUNDS = """
missile "Dart" { tl: 7; diameter: 70 mm; warhead: HE; motor_weight: 5 lb; speed: 300 yd/s }
missile "Spear" { tl: 8; diameter: 150 mm; warhead: HEAT; motor_weight: 60 lb; speed: 400 yd/s }
"""
HOUSE = f'import "{(ROOT / "tests/cases/treacherous.wpn").as_posix()}"\nrulebook house\n'
RULES = ["", "rulebook ve2\n", HOUSE]


@st.composite
def spaces(draw, kind):
    pools = INPUTS[kind]
    opened = draw(st.lists(st.sampled_from(list(pools)), min_size=2, max_size=4, unique=True))
    space = {name: pool[:1] for name, pool in pools.items()}
    for name in opened:
        space[name] = draw(st.permutations(pools[name]))[: draw(st.integers(2, 3))]
    return space


def text_of(kind, name, fields, *clauses):
    lines = [*(f"{name}: {value}" for name, value in fields.items()), *clauses]
    return f'{kind} "{name}" {{\n' + "\n".join(lines) + "\n}\n"


def written(kind, space, inherited, *clauses):
    """One open design, and each of its members as a plain one. Some fixed inputs are inherited."""
    fixed = {name: values[0] for name, values in space.items() if len(values) == 1}
    opened = {name: values for name, values in space.items() if len(values) > 1}
    base = fixed | {name: INPUTS[kind][name][0] for name in opened} | inherited
    own = {name: value for name, value in fixed.items() if name not in inherited}

    def like(name, fields, *clauses):
        return text_of(kind, name, own | fields, *clauses).replace(" {", ' like "Base" {', 1)

    whole = like("Open", {name: " or ".join(values) for name, values in opened.items()}, *clauses)
    members = [
        like(str(number), dict(zip(opened, values, strict=True)))
        for number, values in enumerate(product(*opened.values()))
    ]
    return text_of(kind, "Base", base) + ROUNDS * (kind == "launcher"), whole, "".join(members)


@pytest.mark.parametrize("kind", INPUTS)
def test_the_random_spaces_start_from_a_legal_design(kind):
    fields = {name: pool[0] for name, pool in INPUTS[kind].items()}
    assert vdesign.build(text_of(kind, "First", fields) + ROUNDS).diagnostics == []


def numeric_stats(designs):
    lines = [line for design in designs for line in design.lines]
    numeric = {k for line in lines for k, v in line.items() if type(v) in (int, float)}
    return sorted(numeric - {"rcl"})  # To minimize it, or to cap it above 0, is refused as a slip.


def expected(designs, bound, objectives, top):
    def scores(design):
        values = [(design.lines[0][name], sign) for name, sign in objectives]
        return tuple(inf if v is None else sign * float(f"{v:.10g}") for v, sign in values)

    stat, limit = bound
    fitting = [
        each
        for each in designs
        if all(line[stat] is not None and line[stat] <= limit + 1e-9 for line in each.lines)
        if inf not in scores(each)
    ]
    ranked = sorted(fitting, key=scores)
    if len(objectives) == 2:
        ranked = [
            each
            for place, each in enumerate(ranked)
            if all(scores(each)[1] < scores(earlier)[1] for earlier in ranked[:place])
        ]
    return [(each.inputs, each.lines) for each in ranked[:top]]


@pytest.mark.parametrize("kind", INPUTS)
@settings(max_examples=15, phases=[Phase.generate])
@given(data=st.data())
def test_search_agrees_with_building_every_member(kind, data):
    space, rules = data.draw(spaces(kind)), data.draw(st.sampled_from(RULES))
    heirloom = data.draw(st.sampled_from([n for n, values in space.items() if len(values) == 1]))
    inherited = {heirloom: data.draw(st.sampled_from(INPUTS[kind][heirloom]))}
    if rules == RULES[1]:
        inherited = {}  # The book lacks some of the values.
    others, _, members = written(kind, space, inherited)
    built = vdesign.build(rules + others + members)
    if any(each.code in ("unavailable", "unknown-input") for each in built.diagnostics):
        rules, built = "", vdesign.build(others + members)
    assert not {each.code for each in built.diagnostics} & {"unknown-value", "bad-value", "syntax"}
    legal = [design for design in built.designs if design.name.isdigit()]
    if not legal:
        _, whole, _ = written(kind, space, inherited)
        with patch.object(solver, "FEW", 0):
            found = search(rules + others + whole).result
        assert [each.code for each in found.diagnostics if each.design == "Open"] == [
            "no-legal-member"
        ]
        return
    stats = numeric_stats(legal)
    stat = data.draw(st.sampled_from(stats))
    limits = sorted({line[stat] for each in legal for line in each.lines} - {None}, reverse=True)
    limit = round(data.draw(st.sampled_from(limits)) + 1e-6, 6)
    names = data.draw(st.lists(st.sampled_from(stats), max_size=2, unique=True))
    objectives = [(name, data.draw(st.sampled_from([1, -1]))) for name in names]
    top = data.draw(st.sampled_from([1, 3, 100]))
    clauses = [f"{'minimize' if sign > 0 else 'maximize'} {name}" for name, sign in objectives]
    _, whole, _ = written(kind, space, inherited, f"where {stat} <= {limit:f}", *clauses)

    for few, block in [(10**6, 0), (0, 2**19), (0, 6)]:
        with patch.object(solver, "FEW", few), patch.object(blocks, "CANDIDATES", block):
            found = search(rules + others + whole, top=top).result
        assert [(each.inputs, each.lines) for each in found.designs] == expected(
            legal, (stat, limit), objectives, top
        )


def plain_values(column, scanner):
    """A column as the value that each member would have, or FAULTS."""
    coded = columns.as_coded(column)
    numbers, *arrays = scanner.select(True, coded.codes, coded.fault)
    codes, faults = (each[numbers.argsort()] for each in arrays)
    return [FAULTS if bad else coded.values[at] for at, bad in zip(codes, faults, strict=True)]


def bare(binding, names):
    """Some settings without their author's wording, such as `.50 cal`, which no array holds."""
    return binding.settings | {
        name: each._replace(value=float(each.value))
        for name, each in binding.settings.items()
        if name in names and isinstance(each.value, float)
    }


def ordinary_value(program, definition, scope):
    try:
        return program.evaluate(definition, scope)
    except tuple(FAULTS):
        return FAULTS


@pytest.mark.parametrize("kind", INPUTS)
@settings(max_examples=5, phases=[Phase.generate])
@given(data=st.data())
def test_both_back_ends_agree_to_the_bit_on_every_rule_legal_or_not(kind, data):
    fields = {name: " or ".join(values) for name, values in data.draw(spaces(kind)).items()}
    catalog = api.load([HOUSE + text_of(kind, "Open", fields) + ROUNDS])
    binding = catalog.bind(catalog.roots[0].file.drafts[0])
    space, program = catalog.space(binding), binding.program
    scanner = blocks.Scanner(space)
    assert next(scanner.scan(blocks.factors_of(space))) == space.size
    bindings = (space.member(n).binding for n in range(space.size))
    members = [scopes(program, bare(each, space.names)) for each in bindings]

    for name, rule in scanner.rules.items():
        if rule.parameters or name.role == "shown":  # Those mix text with numbers.
            continue
        for line in scanner.lines:
            with np.errstate(all="ignore"):
                swept = plain_values(scanner.value(name, line), scanner)
            own = [each[min(line, len(each) - 1)] for each in members]
            assert swept == [ordinary_value(program, name, scope) for scope in own], name


@settings(max_examples=60)
@given(
    first=st.integers(1, 10**6),
    step=st.integers(1, 999),
    places=st.integers(0, 5),
    unit=st.sampled_from(["lb", "lbs.", "kg", "oz", "ton", "g"]),
)
def test_a_swept_range_has_exactly_the_values_that_typing_them_gives(first, step, places, unit):
    ends = f"{first}e-{places}..{first + 9 * step}e-{places} {unit} by {step}e-{places}"
    catalog = api.load([text_of("missile", "Open", {"motor_weight": ends})])
    space = catalog.space(catalog.bind(catalog.roots[0].file.drafts[0]))
    scanner = blocks.Scanner(space)
    next(scanner.scan(blocks.factors_of(space)))
    typed = [space.member(n).binding.settings["motor_weight"].value for n in range(10)]
    assert scanner.input(Variable("motor_weight")).data.tolist() == typed
