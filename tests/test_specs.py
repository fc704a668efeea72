"""The designs that ship as examples."""

import pytest
from support import SPECS, build_case, cases

import vdesign
from vdesign.compiler.rulebook import Shelf


def test_every_spec_passes_a_strict_check(run):
    done = run("check", "--strict", SPECS)

    assert done.returncode == 0, done.stdout


def test_there_are_described_examples_of_every_kind():
    designs = vdesign.build(SPECS / "armory", SPECS / "arsenal", SPECS / "vehicles").designs

    assert {design.kind for design in designs} == set(Shelf(()).rulebook().kinds)
    assert [design.name for design in designs if not (design.description and design.tags)] == []


@pytest.fixture(scope="module")
def published():
    return {design.name: design for design in vdesign.build(SPECS / "published").designs}


@pytest.mark.parametrize("case", cases("published"), ids=lambda case: case["name"])
def test_a_published_design_ships_with_its_figures_and_its_author(case, published):
    design = published[case["name"]]

    assert design.lines == build_case(case).designs[0].lines
    assert len(design.draft.clauses) == len(case["published"].keys() - case["differs"].keys())
    assert case["author"].partition(" (")[0] in design.description
