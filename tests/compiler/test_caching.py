"""House rules compile only what they change, and never get a program made for other rules."""

import pytest
from support import design, gun, problem

from vdesign.compiler.rulebook import Shelf

LASER = 'beam "Laser" { tl: 9; beam: laser; output: 900 kJ; rof: 4 }'


def house(change):
    return f'rulebook ours extends lloyd {{ patch p "P" {{ {change} }} }}\nrulebook ours\n'


@pytest.mark.parametrize(
    ("change", "untouched"),
    [
        ("replace gun.ammo.AP.cps = 5", True),
        ("add beam.cost.tax: x 2", False),
        ("replace weapon.sixes = 1", False),
    ],
)
@pytest.mark.slow
def test_a_kind_that_house_rules_do_not_reach_keeps_the_shipped_program(change, untouched):
    rules = design(house(change) + LASER).rules

    assert (rules.digest("beam") == Shelf(()).rulebook().digest("beam")) is untouched
    assert rules.digest("launcher") != Shelf(()).rulebook().digest("launcher")


def test_a_row_of_a_house_patch_that_is_off_is_still_known():
    optional = 'patch extra "More" { add gun.options { row gilded } }\n'

    assert "extra" in problem(optional + gun(options="gilded")).message


def test_a_ban_is_checked_on_kinds_that_no_design_uses():
    found = problem(house('add weapon { require small: bore < 20 mm else "no" }') + gun())

    assert (found.code, found.span.text) == ("unknown-name", "bore")
