"""Mistakes in house rules, and rules written to do harm. The recipes are in the manual."""

import pytest
from support import design, gun, problem

import vdesign


def house(*changes):
    """A file whose changes start on line 3, and that no design uses."""
    return "rulebook campaign extends lloyd {\n  patch p {\n" + "\n".join(changes) + "\n  }\n}\n"


@pytest.mark.parametrize(
    ("change", "code", "hint"),
    [
        ("replace gun.cost = 5 lb", "wrong-unit", None),
        ("replace gun.cost = wieght * $5/lb", "unknown-name", "`weight`"),
        ("replace gun.amo.AP.cps = 10", "missing-target", "`ammo`"),
        ("replace gun.cost = cost * 2", "cycle", "modifier"),
        ("replace gun.carry = 1 yd; replace gun.carry = 2 yd", "conflict", "keep one"),
        ("add gun.cost: x 2", "bad-target", "`add gun.cost.NAME: ...`"),
        ("replace gun.ammo.AP = 2", "bad-target", "KIND.CHOICE.ROW.COLUMN"),
        ('add weapon { require a: not held else "no" }', "unknown-name", "`add handheld {`"),
        ("remove gun.carry", "unknown-name", None),
        ("add gun.price.silencer: + $200", "missing-target", "`cost`"),
        ("replace gun.price = $5", "missing-target", "`cost`"),
        ("add gun { stat pen = dmg.average }", "unknown-name", "`damage`"),
        ("add gun { stat pen = 1; columns pen after dmg }", "unknown-stat", "`damage`"),
        ("add gun.damage.hot: x 1.2", "wrong-type", "damage --formulas"),
        ('add gun { note loud: "Loud" when damage > 20 }', "wrong-type", "`.average`"),
        ("add gun.ammo { row glaser { tl: 7, divisor: 2 } }", "syntax", "`;`"),
        ("add gun.cost.silencer = + $200", "syntax", "follows a colon"),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_reported_at_its_line(change, code, hint):
    found = problem(house(change))

    assert (found.code, found.file, found.line) == (code, "<text>", 3)
    assert hint is None or hint in found.hint


def test_a_files_own_rulebook_needs_no_choosing():
    (found,) = vdesign.build(house("replace gun.ammo.AP.cps = 10") + gun()).designs

    assert found.rulebook == "campaign"


@pytest.mark.parametrize(("name", "hint"), [("d10", "`d100`"), ("campaign", "`import`")])
def test_an_unknown_rulebook_gets_a_hint(name, hint):
    assert hint in problem(f"rulebook {name}\n{gun()}").hint


def chain(first, step, last):
    return "\n".join([first, *(step.format(n=n + 1, m=n) for n in range(60)), last])


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ("stat z = 9^9^9", "formula-fault"),
        ("stat z = " + "(" * 5000 + "1" + ")" * 5000, "limit"),
        ("choice a { " * 2000 + "row b" + "}" * 2000, "limit"),
        ("choice a { " * 2000 + "}" * 2000, "limit"),
        (
            chain("rule f0(v) = v", "rule f{n}(v) = f{m}(v) + f{m}(v + 1)", "stat z = f60(1)"),
            "limit",
        ),
        (
            chain(
                'rule t0: text = "{tl}"',
                'rule t{n}: text = "{{t{m}}}{{t{m}}}"',
                "stat z: text = t60",
            ),
            "formula-fault",
        ),
    ],
    ids=["overflow", "nesting", "blocks", "empty blocks", "exponential calls", "exponential text"],
)
@pytest.mark.slow
def test_a_rule_that_could_not_finish_is_refused(members, code):
    source = "rulebook campaign\n" + house(f"add gun {{\n{members}\n}}") + gun()

    assert problem(source).code == code


@pytest.mark.parametrize(
    "source",
    [
        "".join(f"patch p{n} {{ replace gun.carry = {n} yd }}\n" for n in range(101)),
        "rulebook r {\npatch p0 {}\n"
        + "".join(f"patch p{n + 1} {{ needs p{n} }}\n" for n in range(2000))
        + "}\n",
        house(*(f"add gun.cost.m{n}: x 1 when tl > 3" for n in range(2000))),
        house("add gun { choice c {", *(f"column c{n} = 1; row r{n}" for n in range(1001)), "} }"),
        "".join(f"kind k{n} {{ input a: number }}\n" for n in range(101)),
        "".join(f'patch p{n} {{ add weapon {{ note n: "x" }} }}\n' for n in range(40)),
    ],
    ids=["optional patches", "needs", "modifiers", "cells", "kinds", "reach"],
)
@pytest.mark.slow
def test_too_much_is_refused(source):
    assert {each.code for each in vdesign.build(source).diagnostics} == {"limit"}


def test_a_flood_of_missing_targets_is_cut_short():
    source = house(*(f"remove gun.nothing{n}" for n in range(2000)))

    assert len(vdesign.build(source).diagnostics) == 100


def test_imports_nest_no_deeper_when_the_innermost_is_read_first(write, tmp_path):
    write("000.wpn", gun())
    for n in range(1, 103):
        write(f"{n:03}.wpn", f'import "{n - 1:03}.wpn"\n')

    (found,) = vdesign.build(tmp_path).diagnostics

    assert (found.code, found.file) == ("limit", str(tmp_path / "101.wpn"))


def test_a_rule_may_have_hundreds_of_modifiers():
    modifiers = (f"add gun.weight.m{n}: + 1 lb when tl > {n % 2 * 10}" for n in range(400))
    source = "rulebook campaign\n" + house(*modifiers) + gun(bore="10 mm")

    assert design(source).lines[0]["weight"] == 7.5 + 200


@pytest.mark.slow
def test_a_flood_of_unknown_names_is_cut_short():
    source = house("add gun {", *(f"rule r{n} = nothing{n}" for n in range(2000)), "}")

    assert len(vdesign.build(source).diagnostics) == 100


@pytest.mark.parametrize(("grip", "codes"), [("stock", ["late"]), ("none", [])])
def test_a_requirement_like_a_pattern_may_have_a_condition_and_go_through_a_list(grip, codes):
    ban = 'require late for each options like least-tl(9, "{options}") when held'
    source = house(f"add gun {{ {ban} }}") + gun(tl=7, grip=grip, options="ruggedized")

    found = vdesign.build(source).diagnostics

    assert [each.code for each in found] == codes
    assert all(each.message == "ruggedized needs TL9, and this gun is TL7" for each in found)
