"""Designs worked step by step apart from the compiler, under both rulebooks."""

from decimal import Decimal

import pytest
from support import build_case, cases, gun

import vdesign
from vdesign.base.names import key
from vdesign.design.evaluation import scopes
from vdesign.runtime.ir import Key

pytestmark = pytest.mark.slow

WORKED = cases("worked")


def _name(case):
    return f"{case['spec']['kind']}: {case['name']} ({case['rulebook']})"


def to_the_digits_given(figures):
    """Half of the last digit, but never more than 0.2%, so that a 0.5 cannot pass for 0.54."""

    def near(figure):
        last_digit = 10 ** Decimal(repr(figure)).as_tuple().exponent
        return pytest.approx(figure, rel=0, abs=min(0.50001 * last_digit, 0.002 * abs(figure)))

    return {
        name: near(figure) if isinstance(figure, int | float) else figure
        for name, figure in figures.items()
    }


def value_of(weapon, name):
    rule = Key("rule", weapon.rules.members(weapon.kind).rules[key(name)].name.text)
    return weapon.program.evaluate(rule, scopes(weapon.program, weapon.settings)[0])


@pytest.mark.parametrize("case", [each for each in WORKED if "figures" in each], ids=_name)
def test_comes_out_as_worked(case):
    result = build_case(case)

    assert result.diagnostics == []
    (weapon,) = result.designs
    (line,) = weapon.lines
    assert {stat: line.get(stat) for stat in case["figures"]} == to_the_digits_given(
        case["figures"]
    )
    steps = case.get("working", {})
    assert {rule: value_of(weapon, rule) for rule in steps} == to_the_digits_given(steps)


@pytest.mark.parametrize("case", [each for each in WORKED if "illegal" in each], ids=_name)
def test_is_refused(case):
    result = build_case(case)

    assert result.designs == []
    assert "formula-fault" not in [problem.code for problem in result.diagnostics]


@pytest.mark.parametrize("rulebook", ["ve2", "lloyd"])
@pytest.mark.parametrize("case", cases("dice"), ids=lambda case: case["dice"])
def test_dice_print_as_the_table_says(case, rulebook):
    """A long, low-powered barrel does 0.45 dice for each millimetre of bore."""
    source = gun(tl=8, barrel="long", power="low", bore=f"{case['dice'] / 0.45:.12f} mm")

    # The ends of the table take bores that are warned of as slips.
    (built,) = vdesign.build(source, rulebook=rulebook).designs

    assert built.lines[0]["damage"] == case[rulebook]
