"""Planning changes how long a search takes, and never its answer."""

from unittest.mock import patch

import pytest

import vdesign
from vdesign.searching import blocks, sweep

WIDE = """gun "Wide" {{
  tl: 7
  bore: {bores}
  technology: any; barrel: any; power: any; action: any; propellant: any; ammo: {ammo}
  {clauses}
}}"""
TANK_GUN = 'where damage = "6d×36(2)"; where half_damage = 4,600 yd; where weight = 6,480 lb'


def found(source):
    result = vdesign.search(source, top=20).result
    return [each.inputs for each in result.designs], [each.message for each in result.diagnostics]


def test_three_exact_figures_pick_the_tank_gun_from_678_million():
    told = []
    source = WIDE.format(bores="2.1 mm..200 mm by 0.1 mm", ammo="any", clauses=TANK_GUN)

    (ranking,) = vdesign.search(
        source, progress=lambda _, tried, total: told.append(tried)
    ).rankings

    first = ranking.entries[0].design.inputs
    assert (first["bore"], first["barrel"], first["ammo"]) == (120, "long", ["APFSDS"])
    assert told == sorted(told) and told[-1] == ranking.candidates > 600_000_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "clauses",
    [
        TANK_GUN,
        TANK_GUN.replace("6,480", "6,400"),
        'where damage = "6dx36 (2)" for APFSDS; minimize cost',
        "where weight = 6,480 lb +- 2%; where wps < 80 lb; minimize cost; maximize acc",
        "near weight = 5,000 lb; near damage = 6dx30; near acc = 16",
        "near wps = 60 lb for HE; where cost < $90,000",
    ],
)
def test_a_planned_search_agrees_with_one_that_visits_every_member(clauses):
    ammo = "solid or APFSDS or HE, APFSDS or CHEM"
    source = WIDE.format(bores="100..130 mm by 5", ammo=ammo, clauses=clauses)
    with patch.object(sweep, "narrowed", lambda _, factors, *__: factors):
        unplanned = found(source)

    with patch.object(blocks, "CANDIDATES", 2**12):
        assert found(source) == unplanned


def test_a_value_that_is_legal_only_beside_some_others_is_still_searched():
    """Dropping values that are illegal alone must not drop those that depend on another input."""
    source = """gun "G" {
      tl: 7 or 8; bore: 20..60 mm by 0.1; technology: any; action: breechloader
      maximize damage
    }"""
    whole = found(source)

    with patch.object(blocks, "CANDIDATES", 64):
        assert found(source) == whole
    assert (whole[0][0]["tl"], whole[0][0]["technology"]) == (8, "electromag")
