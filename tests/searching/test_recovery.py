"""Running the compiler backwards, from figures to a design."""

import sys
from itertools import islice
from random import Random
from typing import NamedTuple

import pytest
from support import ROOT, cases

import vdesign
from vdesign.base.source import Span
from vdesign.compiler.rulebook import Shelf
from vdesign.searching.recovery import StatLine, recover

sys.path.append(str(ROOT / "bench"))

from catalogs import KINDS
from stat_lines import altered, stat_line, varied

pytestmark = pytest.mark.slow

LLOYD = Shelf(()).rulebook()
# MA Lloyd's figures for the book's TL7 tank gun, with the rest of its line by the rules.
TANK_GUN = {"damage": "6d×36(2)", "acc": "17", "half_damage": "4,600", "weight": "6,480"}


def figures(cells):
    return [Span.of(f"{name} = {text}") for name, text in cells.items()]


class Found(NamedTuple):
    inputs: dict
    mismatches: dict  # by stat, the message of each figure of the first line that is not met


def recovered(kind, *lines, header="", rules=LLOYD, written="", **known):
    """`written` gives the known inputs other than the TL, as a design would."""
    wanted = [StatLine(figures(each)) for each in lines]
    if (inputs := recover(rules, kind, known, wanted)) is None:
        return None
    fields = inputs | ({"tl": int(known["tl"])} if "tl" in known else {})
    body = [written, *(f"{name}: {text}" for name, text in fields.items())]
    body += (f"expect {name} = {text}" for name, text in lines[0].items() if not lines[1:])
    result = vdesign.build(f'{header}{kind} "D" {{\n' + "\n".join(body) + "\n}")
    errors = [each for each in result.diagnostics if each.severity == "error"]
    assert {each.code for each in errors} <= {"expect-failed"}
    return Found(inputs, {each.span.text.split()[0]: each.message for each in errors})


def rebuilt(kind, inputs, header=""):
    body = "".join(f"{name}: {text}\n" for name, text in inputs.items())
    (design,) = vdesign.build(f'{header}{kind} "D" {{\n{body}}}').designs
    return design


def plain_cells(design):
    """Less those that are more than one figure, such as a brilliant missile's skills."""
    cells = stat_line(design)
    return {name: text for name, text in cells.items() if name != "skill" and text != "T"}


def test_the_plainest_design_has_round_numbers_and_no_needless_lines():
    found = recovered("gun", TANK_GUN | {"wps": "73.4", "rof": '"1/6"'}, tl=7.0)

    assert found.inputs == {
        "bore": "120 mm",
        "technology": "smoothbore",
        "action": "breechloader",
        "barrel": "long",
        "ammo": "APFSDS",
    }
    assert not found.mismatches


@pytest.mark.parametrize("kind", KINDS)
def test_random_designs_come_back_with_the_same_figures(kind):
    for design in islice(varied(kind, seed=7), 2):
        tl, cells = design.inputs["tl"], plain_cells(design)

        found = recovered(kind, cells, tl=float(tl))

        assert not found.mismatches
        assert plain_cells(rebuilt(kind, {"tl": tl, **found.inputs})) == cells


def test_an_altered_cell_is_named_alone_with_the_figure_by_the_rules():
    random = Random(7)
    for design in islice(varied("gun", seed=8), 3):
        stat, cells = altered(plain_cells(design), random)

        found = recovered("gun", cells, tl=float(design.inputs["tl"]))

        assert list(found.mismatches) == [stat]
        assert stat_line(rebuilt("gun", found.inputs | {"tl": design.inputs["tl"]})) == stat_line(
            design
        )


def test_further_lines_are_further_rounds_of_the_same_gun():
    inputs = {"tl": 8, "bore": "76.2 mm", "technology": "rifled", "action": "slow autoloader"}
    design = rebuilt("gun", inputs | {"ammo": "APDS, HEAT, CHEM, APCR"})
    lines = [stat_line(design, line) for line in range(4)]

    found = recovered("gun", *lines, tl=8.0)

    again = rebuilt("gun", {"tl": 8, **found.inputs})
    assert [stat_line(again, line) for line in range(4)] == lines
    assert (found.inputs["bore"], again.rounds[:2]) == ("76.2 mm", ["APDS", "HEAT"])


def test_a_figure_that_would_round_up_to_the_next_does_not_print_the_one_typed():
    """A rating of 518 lb costs $5,782.50, which a sheet prints as $5,783."""
    inputs = {"tl": 16, "action": "muzzleloader", "diameter": "96 mm", "tubes": 2}
    cells = stat_line(rebuilt("launcher", inputs | {"max_load": "517.9 lb"}))

    assert recovered("launcher", cells, tl=16.0).inputs["max_load"] == "517.9 lb"


def test_a_design_too_unusual_for_the_first_search_is_found_by_a_wider_one():
    inputs = {"bore": "15.53 mm", "technology": "smoothbore", "action": "slow autoloader"}
    inputs |= {"barrel": "very short", "power": "low", "ammo": "HP", "grip": "bipod"}

    found = recovered("gun", stat_line(rebuilt("gun", {"tl": 12, **inputs})), tl=12.0)

    assert (found.inputs, found.mismatches) == (inputs, {})


def test_known_inputs_are_kept_even_where_another_would_explain_more():
    program = LLOYD.program("gun")
    actions = program.input_named["action"].form.choice.names
    gatlings = {row for row, name in enumerate(actions) if "gatling" in name}

    found = recovered(
        "gun", {"rof": '"1/6"'}, written="bore: 20 mm", tl=7.0, bore=20.0, action=gatlings
    )

    assert "gatling" in found.inputs["action"] and "bore" not in found.inputs
    assert list(found.mismatches) == ["rof"]


def test_known_inputs_that_no_legal_design_has_give_nothing():
    assert recovered("gun", {"weight": "5"}, tl=7.0, bore=1.0) is None


def test_a_house_kind_is_recovered_from_its_own_rules():
    house = """rulebook house extends lloyd { patch slings { add kind sling {
      input length: yd above 0 yd
      input cord: cord = hemp
      choice cord { column heft; row hemp { heft: 1 }; row chain { heft: 7 } }
      stat reach: yd = 40 * length
      stat weight: lb = length * cord.heft * 0.1 lb/yd
      columns reach, weight
    } } }\nrulebook house\n"""
    rules = rebuilt("sling", {"length": "1 yd"}, house).rules

    found = recovered("sling", {"reach": "54", "weight": "0.945"}, header=house, rules=rules)

    assert found.inputs == {"length": "1.35 yd", "cord": "chain"}


@pytest.mark.parametrize("case", cases("published"), ids=lambda case: case["name"])
def test_a_published_design_is_recovered_from_its_figures(case):
    """Only the figures that its own design does not give may be left unexplained."""
    kind, tl, margins = case["spec"]["kind"], float(case["spec"]["tl"]), case["tolerance"]
    cells = {
        stat: f'"{value}"' if isinstance(value, str) else f"{value} +- {margins.get(stat, 0):f}"
        for stat, value in case["published"].items()
    }

    header, rules = f"rulebook {case['rulebook']}\n", Shelf(()).rulebook(case["rulebook"])

    found = recovered(kind, cells, header=header, rules=rules, tl=tl)

    assert set(found.mismatches) <= set(case["differs"])
