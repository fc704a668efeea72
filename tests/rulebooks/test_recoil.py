"""The reconstructed formulas for Rcl, ST and hand-held Acc, against published weapon tables.

The rows are not designs, so a house rule feeds their figures straight into the formulas.
"""

import pytest
from support import cases, source_of

import vdesign

ROWS = cases("recoil")
FROM_THE_TABLE = """
with from-the-table
patch from-the-table "A published row gives damage, weight and Acc" {
  add handheld {
    input row_dice: number "damage"
    input row_weight: number "loaded weight in pounds"
    input row_acc: number "Acc for its 1/2D" = none
  }
  replace gun { rule recoil_dice = row_dice }
  replace gun { rule mounted_acc = row_acc }
  replace beam { rule mounted_acc = row_acc }
  replace handheld.loaded_weight = row_weight * 1 lb
}
"""


@pytest.fixture(scope="module")
def lines():
    source = FROM_THE_TABLE
    for number, row in enumerate(ROWS):
        inputs = ("kind", "tl", "bore", "technology", "action", "propellant", "beam", "grip")
        spec = {name: row[name] for name in inputs if name in row}
        spec |= {"row_dice": row["damage_dice"], "row_weight": row["loaded_weight"]}
        spec |= {"row_acc": row.get("mounted_acc", "none")}
        source += source_of(spec | ({"output": 100} if "beam" in row else {}), f"Row {number}")
    result = vdesign.build(source)
    assert [problem.message for problem in result.diagnostics] == []
    return [design.lines[0] for design in result.designs]


def test_the_formulas_give_what_was_worked_apart(lines):
    for row, line in zip(ROWS, lines, strict=True):
        found = {stat: line[stat] for stat in row["formula"]}
        assert found == pytest.approx(row["formula"], abs=0.0000501), row["name"]


@pytest.mark.parametrize(
    ("kind", "stat", "exact", "within_one", "rows"),
    [
        ("gun", "rcl", 51, 78, 82),
        ("gun", "st", 18, 24, 29),
        ("gun", "acc", 20, 46, 71),
        ("beam", "rcl", 6, 6, 6),
        ("beam", "st", 2, 3, 3),
        ("beam", "acc", 2, 5, 9),
    ],
)
def test_the_fit_is_as_good_as_the_manual_says(lines, kind, stat, exact, within_one, rows):
    misses = [
        abs(line[stat] - row["published"][stat])
        for row, line in zip(ROWS, lines, strict=True)
        if row["kind"] == kind and line[stat] is not None and row["published"].get(stat) is not None
    ]

    assert (misses.count(0), misses.count(0) + misses.count(1), len(misses)) == (
        exact,
        within_one,
        rows,
    )
