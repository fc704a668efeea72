"""Each construct of the rule language, in a kind of its own."""

import pytest
from support import design, gun, problem

import vdesign


def toy(body, inputs=""):
    return f"""
        kind toy {{
          input size: mm = 30 mm
          input hue: hue = green
          input extras: list of extra
          choice hue {{
            column shade = 5
            | hue   | shade       |
            |-------|-------------|
            | red   | 1 / 0       |
            | green | size / 1 cm |
            | blue  |             |
          }}
          choice extra {{ row bell; row whistle }}
          {body}
        }}
        toy "Toy" {{ {inputs} }}
    """


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        (": mm = 1 yd + size", 944.4),
        (": yd = 3 ft + 18 in", 1.5),
        (": $ = 2 lb * $1,000/lb", 2000),
        (": kW = 10 kJ / 2 s", 5),
        ("= size / 1 in * 25.4", 30),
        ("= -2 ^ 2 + 2 * 3", 2),
        ("= round(2.5) + round(-2.5)", 1),
        ("= ceiling((77 / 66 - 1) * 6)", 1),
        ("= floor(0.3 in / 1 mm * 100)", 762),
        (": mm = round(size, 1 in)", 25.4),
        (": mm = min(size, 1 in, 1 yd)", 25.4),
        ("= cbrt(27) + sqrt(16) + log10(100) + abs(-1)", 10),
        (": flag = 0.1 + 0.2 <= 0.3 and not 0.1 + 0.2 > 0.3", True),
        ("= cases size { below 3 cm: 1; up to 3 cm: 2; else: 3 }", 2),
        ("= cases hue { red, blue: 1; else: 2 }", 2),
        ("= cases { hue > green: 1; hue > red: 2; else: 3 }", 2),
        ("= hue.shade", 3),
        (": hue = step(hue, 5)", "blue"),
        ("= either(none, 4)", 4),
        ("= 1 only when given size", None),
        (": flag = bell or hue not in (red, blue)", True),
        (': text = "{size} {hue} {{x}} {1234.5678}"', "30 mm green {x} 1,234.57"),
        (
            ': text = join("/", "a", "{none}b", figure(1.235), digits(1000), signed(2))',
            "a/1.24/1000/+2",
        ),
        ("= 10 { a: x 3; b: / 2 when hue is green; c: x 7 when bell }", 15),
        (": mm = size { a: + 1 cm; b: - 1 mm }", 39),
        ("= 1 { a: at least 4; b: at least 3 }", 4),
        ("= none { a: x 2 }", None),
    ],
)
def test_expression(declaration, value):
    found = design(toy(f"stat result {declaration}")).lines[0]["result"]

    assert found == (pytest.approx(value) if isinstance(value, float) else value)


def test_a_rule_with_parameters_converts_its_arguments():
    body = "rule twice(length: in): mm = 2 * length\n stat result: cm = twice(size)"

    assert design(toy(body)).lines[0]["result"] == pytest.approx(6)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("rule r: lb = 1 lb + 1 yd", "wrong-unit"),
        ("rule r: yd = 1 lb", "wrong-unit"),
        ("rule r = sqrt(size)", "wrong-unit"),
        ("rule r: mm = round(size)", "wrong-unit"),
        ("rule r: flag = size > 3", "wrong-unit"),
        ("rule r: mm = size { a: + 1 }", "wrong-unit"),
        ("rule r: furlong = 1", "unknown-unit"),
        ('rule r = "text"', "wrong-type"),
        ("rule r = if size then 1 else 2", "wrong-type"),
        ("rule r = sise / 1 mm", "unknown-name"),
        ("rule r: flag = hue is purple", "unknown-name"),
        ("rule r = hue.tint", "unknown-column"),
        ("rule r = min(1)", "wrong-arguments"),
        ("rule r = cases size { up to 1 mm: 1 }", "missing-else"),
        ("rule r = 1; rule R = 2", "repeated-name"),
        ("rule extras = 1", "repeated-name"),
        ("rule a = b; rule b = a", "cycle"),
        ("rule f(n) = f(n - 1)", "cycle"),
        ("choice extra { column weight }", "missing-cell"),
    ],
)
def test_a_mistake_in_a_rule_that_nothing_uses(body, code):
    assert {each.code for each in vdesign.build(toy(body)).diagnostics} == {code}


def test_a_house_rule_may_add_to_acc():
    plain = design(gun()).lines[0]["acc"]

    scoped = design("with p\npatch p { add gun.acc.scope: + 1 }\n" + gun())

    assert scoped.lines[0]["acc"] == plain + 1


def test_a_row_in_place_of_a_condition():
    assert "INPUT in (..., blue)" in problem(toy("rule r: flag = hue is red or blue")).hint


def test_a_patch_may_not_change_a_unit():
    patch = "patch p { replace gun { rule base_range: lb = 1 lb } }\n"

    assert "changed-unit" in {each.code for each in vdesign.build(patch + gun()).diagnostics}


@pytest.mark.parametrize(
    ("formula", "inputs", "says"),
    [
        ("hue.shade", "hue: red", "divides by zero"),
        ("9 ^ 9 ^ 9", "", "too large"),
        ("10 ^ 308 * size / 1 mm", "", "too large"),
        ("sqrt(-size / 1 mm)", "", "no real result"),
        ("1 + (if bell then 1 else none)", "", "does not apply"),
    ],
)
def test_a_formula_that_breaks_down_is_a_diagnostic(formula, inputs, says):
    found = problem(toy(f"stat result = {formula}", inputs))

    assert (found.code, found.design) == ("formula-fault", "Toy")
    assert says in found.message


def test_rules_that_call_each_other_exponentially_often_are_refused():
    rules = "\n".join(f"rule f{n + 1}(x) = f{n}(x) + f{n}(x + 1)" for n in range(60))

    assert problem(toy(f"rule f0(x) = x\n{rules}\nstat result = f60(1)")).code == "limit"


def test_text_that_doubles_is_refused():
    rules = "\n".join(f'rule t{n + 1}: text = "{{t{n}}}{{t{n}}}"' for n in range(60))

    assert (
        problem(toy(f'rule t0: text = "x"\n{rules}\nstat result: text = t60')).code
        == "formula-fault"
    )


def test_names_and_text_never_become_code():
    body = """rule __import__ = 1; stat result: text = "'); raise SystemExit #{__import__}" """

    assert design(toy(body)).lines[0]["result"] == "'); raise SystemExit #1"
