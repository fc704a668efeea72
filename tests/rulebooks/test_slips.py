"""What the rules allow but a designer seldom means, and what a sheet must not leave unsaid."""

import pytest
from support import design, gun, problem

import vdesign

TUBE = 'launcher "L" {{ tl: 7; action: {}; diameter: {}; max_load: 5 lb; {} }}'
LASER = 'beam "B" {{ tl: 9; beam: laser; output: 900 kJ; rof: 4; {} }}'


@pytest.mark.parametrize(
    ("source", "code", "at"),
    [
        (gun(bore="7,620 mm", grip="pistol"), "huge-bore", "7,620 mm"),
        (gun(bore="7,620 mm"), "huge-bore", "7,620 mm"),
        (gun(bore="762 mm", grip="pistol"), "too-heavy-to-hold", "pistol"),
        (gun(action="light auto", grip="stock", shots="300,000"), "too-heavy-to-hold", "stock"),
        (gun(tl=8, bore=".45 mm"), "tiny-bore", ".45 mm"),
        (gun(tl=8, bore="0.05 mm"), "tiny-bore", "0.05 mm"),
        (gun(tl=8, bore="0.02 mm", technology="electromag"), "no-damage", '"Test"'),
        (gun(tl=5, bore="10 mm", ammo="LE"), "no-damage", '"Test"'),
        (gun(action="mechanical gatling", dx_plus_skill=2000), "huge-skill", "2000"),
        (LASER.format("grip: pistol").replace("900 kJ", "900 MJ"), "too-heavy-to-hold", "pistol"),
        ('beam "B" { tl: 12; beam: gravity beam; output: 60 kJ }', "no-damage", '"B"'),
        (TUBE.format("breechloader", "7,620 mm", ""), "huge-diameter", "7,620 mm"),
        (TUBE.format("breechloader", "70 mm", "tubes: 19,000"), "many-tubes", "19,000"),
        (TUBE.format("revolver", "70 mm", "chambers: 600"), "many-chambers", "600"),
        (
            'thrower "T" { tl: 3; projectile: stone; mechanism: counterweight; ST: 25,000 }',
            "huge-strength",
            "25,000",
        ),
        ('bomb "B" { tl: 7; diameter: 7,620 mm; warhead: HE }', "huge-diameter", "7,620 mm"),
        (
            'mine "M" { tl: 3; diameter: 10 mm; warhead: LE; warhead_size: small }',
            "no-damage",
            '"M"',
        ),
        (
            'bomb "B" { tl: 7; diameter: 300 mm; warhead: HE; style: smart; guidance: IRH; '
            "skill_bonus: 22 }",
            "huge-bonus",
            "22",
        ),
    ],
)
def test_a_likely_slip_builds_with_one_warning(source, code, at):
    result = vdesign.build(source)

    assert [(d.code, d.severity, d.span.text) for d in result.diagnostics] == [
        (code, "warning", at)
    ]
    assert len(result.designs) == 1


@pytest.mark.parametrize(
    ("cell", "price"), [("C", 100), ("rC", 100), ("D", 500), ("E", 2000), ("rE", 2000)]
)
def test_power_cells_have_a_price_that_is_no_part_of_the_cost(cell, price):
    with_cells, without = (
        design(LASER.format(f"quality: fine accurate; {cells}")).lines[0]
        for cells in (f"cell: {cell}; cells: 2", "")
    )

    assert (with_cells["cell_cost"], without["cell_cost"]) == (2 * price, None)
    assert with_cells["cost"] == without["cost"]


def test_a_huge_bore_is_told_in_meters():
    assert problem(gun(bore="7,620 mm")).message == "a bore of 7,620 mm is 7.62 meters"


def test_a_guns_cell_has_its_price():
    source = gun(tl=9, bore="3 mm", technology="electromag", grip="pistol", cell="B")

    assert design(source).lines[0]["cell_cost"] == 30


@pytest.mark.parametrize(("rulebook", "unused"), [("ve2", "flow, range"), ("lloyd", "size, shots")])
def test_a_sheet_names_the_inputs_that_its_rules_pass_over(rulebook, unused):
    inputs = "size: light; shots: 8; flow: 1 gal/s; range: 10 yd"
    built = design(
        f'projector "P" {{ tl: 7; projector: flamethrower; {inputs} }}', rulebook=rulebook
    )

    assert f"Given, but not used by these rules: {unused}." in [note.text for note in built.notes]


@pytest.mark.parametrize("source", [gun(options="reliable"), LASER.format("options: reliable")])
def test_reliable_is_an_award_that_any_does_not_pick(source):
    family = vdesign.build(source.replace("reliable", "any")).designs

    assert any("game master's award" in note.text for note in design(source).notes)
    assert family
    assert not any("reliable" in member.inputs["options"] for member in family)


def test_reliable_may_still_be_named_among_alternatives():
    family = vdesign.build(gun(options="none or reliable")).designs

    assert [member.inputs["options"] for member in family] == [[], ["reliable"]]


def test_a_cell_before_its_tl_is_refused():
    assert problem(gun(action="electric gatling", grip="tripod", cell="C")).code == "cell-tl"
