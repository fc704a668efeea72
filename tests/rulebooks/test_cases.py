"""Designs whose figures come from outside the program."""

import pytest
from support import approximately, build_case, cases

pytestmark = pytest.mark.slow

COMPUTED = cases("computed")


def _name(case):
    return case.get("name") or case["spec"]["kind"]


@pytest.mark.parametrize("case", [each for each in COMPUTED if "lines" in each], ids=_name)
def test_agrees_with_a_separate_calculator(case):
    """Every stat matches, and none applies that the calculator leaves out."""
    result = build_case(case)

    assert result.ok, result.diagnostics
    lines = result.designs[0].lines
    assert len(lines) == len(case["lines"])
    for line, expected in zip(lines, case["lines"], strict=True):
        found = {stat: value for stat, value in line.items() if value is not None}
        for ours in ("ammo", "burnout_speed", "cell_cost"):
            found.pop(ours, None)
        assert found == approximately(expected)


@pytest.mark.parametrize("case", [each for each in COMPUTED if "illegal" in each], ids=_name)
def test_refuses_what_the_calculator_refuses(case):
    result = build_case(case)

    assert "Test" not in [design.name for design in result.designs]
    codes = {problem.code for problem in result.diagnostics if problem.design == "Test"}
    assert codes
    assert "formula-fault" not in codes


@pytest.mark.parametrize("case", cases("published"), ids=_name)
def test_reproduces_a_published_design(case):
    (line,) = build_case(case).designs[0].lines

    for stat, published in case["published"].items():
        if stat in case["differs"]:
            assert line[stat] == pytest.approx(case["by_the_rules"][stat], rel=1e-4), stat
        elif isinstance(published, str):
            assert line[stat] == published
        else:
            assert abs(line[stat] - published) <= case["tolerance"].get(stat, 0) + 1e-9, stat
