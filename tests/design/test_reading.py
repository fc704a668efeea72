"""Input is read as it was meant, or refused."""

import pytest
from support import design, gun, problem

import vdesign

INCH = 25.4


def beam(**inputs):
    fields = {"tl": 9, "beam": "laser", "output": "900 kJ"} | inputs
    return 'beam "B" {\n' + "".join(f"{name}: {value}\n" for name, value in fields.items()) + "}"


@pytest.mark.parametrize(
    ("typed", "millimeters"),
    [
        (".30-06", 0.3 * INCH),
        (".30-06 Springfield", 0.3 * INCH),
        (".45-70", 0.45 * INCH),
        (".45 ACP", 0.45 * INCH),
        (".45 acp", 0.45 * INCH),
        (".40 S&W", 0.4 * INCH),
        ("0.303 British", 0.303 * INCH),
        (".416 Rigby", 0.416 * INCH),
        ("9x19mm", 9),
        ("9×19mm Parabellum", 9),
        ("7.62x51mm NATO", 7.62),
        ("7.62 x 54R", 7.62),
        ("7,62x39", 7.62),
        ("5.56 NATO", 5.56),
        ("5.56\N{NO-BREAK SPACE}NATO", 5.56),
        ("7.62\tx\t51 mm", 7.62),
        ("10mm Auto", 10),
        ("8.8 cm KwK 36", 88),
        ("1-1/2 in", 1.5 * INCH),
        ('1 1/2"', 1.5 * INCH),
        ("1½ in", 1.5 * INCH),
        ("½ inch", 0.5 * INCH),
        ("7.620 mm", 7.62),
        ("3 Inches", 3 * INCH),
    ],
)
def test_a_bore_is_the_first_figure_of_a_cartridges_name(typed, millimeters):
    assert design(gun(bore=typed)).inputs["bore"] == pytest.approx(millimeters)


@pytest.mark.parametrize(
    "typed",
    [
        "45 ACP",
        "30-06",
        "2x20mm",
        "2.36 inhces",
        ".5 Meeters",
        "4.5 Zoll",
        "88 mm L/56",
        "20-30",
        "0.5-10",
        "9 mm to 12 mm",
    ],
)
def test_what_only_looks_like_a_cartridge_is_refused(typed):
    assert problem(gun(bore=typed)).span.text == typed


@pytest.mark.parametrize(
    ("typed", "rate"),
    [
        ("550 rpm", 9),
        ("1200/min", 20),
        ("1,150 rounds per minute", 19),
        ("600 rounds a minute", 10),
        ("600 rds/min", 10),
        ("8 shots per second", 8),
        ("1 shot per 2 seconds", "1/2"),
        ("1 every 3 s", "1/3"),
        ("10 rpm", "1/6"),
    ],
)
def test_a_frequency_is_the_nearest_rate(typed, rate):
    assert design(beam(rof=typed)).inputs["rof"] == rate
    if isinstance(rate, int):
        assert design(gun(action="heavy automatic", rof=typed)).inputs["rof"] == rate


def test_a_range_and_a_bound_take_rounds_a_minute():
    family = gun("where rof >= 540 rpm", action="heavy automatic", rof="480..660 rpm")

    assert [each.inputs["rof"] for each in vdesign.build(family).designs] == [9, 10, 11]


@pytest.mark.parametrize(
    ("source", "name", "value"),
    [
        (gun(barrel="long barrel"), "barrel", "long"),
        (gun(quality="very fine (accurate)"), "quality", "very fine accurate"),
        (gun(quality="fine, reliable"), "quality", "fine reliable"),
        (gun(ammo="AP rounds", carried="200 rounds"), "carried", 200),
        (gun(bore="40 mm", ammo="shaped charge"), "ammo", ["HEAT"]),
        (beam(range="close range"), "range", "close"),
        (beam(cell="rE cell"), "cell", "rE"),
        (beam(output="2 mj"), "output", 2000),
        (beam(output="2 Mj"), "output", 2000),
        (beam(output="100.125 kJ"), "output", 100.125),
    ],
)
def test_spellings(source, name, value):
    assert design(source).inputs[name] == value


@pytest.mark.parametrize(
    ("source", "fixes"),
    [
        (gun(carried="2.000"), ["2,000", "2"]),
        (gun(carried="1.250"), ["1,250"]),
        (beam(output="200.000 kJ"), ["200,000", "200"]),
        (beam(output="500 mJ"), []),
        (gun(carried="2 dozen"), []),
        (gun(barrel="1.200 mm"), ["1,200", "1.2"]),
        (gun("override cost = $2.000"), ["2,000", "2"]),
        (gun("near cost = $1.500", barrel="any"), ["1,500", "1.5"]),
        (gun("where cost > $2.000", barrel="any"), ["2,000", "2"]),
        (gun("override rcl = 2", grip="stock"), ["rcl = -2"]),
        (gun() + 'loadout "L" { tl: 7; weapon "Test" { load: 2.000 solid } }', []),
        (gun(bore="9 mil"), []),
        (gun(bore="9 milimeter"), ["9 millimeter"]),
        (beam(output="500 millijoules"), []),
        (gun(weight="heavy"), []),
        (gun(bore="30-06"), [".30-06"]),
        (gun(bore="7.62 cal"), ["7.62 mm"]),
        (gun(bore="30-20 mm"), []),
        (gun("where damage_dice >= 6dx2"), ["damage"]),
        (gun("long barrel"), ["barrel: long"]),
        (gun("long barrel", barrel="short"), []),
        (gun("very nice"), []),
        (gun(barel="long", barrel="short"), []),
    ],
)
def test_a_fix_is_offered_only_if_it_is_right(source, fixes):
    assert [fix.replacement for fix in problem(source).fixes] == fixes


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Pattern #4 rifle, as issued", "Pattern #4 rifle, as issued"),
        ("#1 in C#, with 500# bombs", "#1 in C#, with 500# bombs"),
        ("No. #4 # a comment", "No. #4"),
        ('"Quoted" #4 is a comment', "Quoted"),
    ],
)
def test_a_number_sign_in_prose_starts_no_comment(typed, meant):
    assert design(gun(description=typed)).description == meant


def test_a_number_sign_in_a_name_and_after_a_figure():
    source = gun(bore="40 mm #2 try", tl="7#old", ammo="CHEM #comment", filler="Mix #3")

    assert design(source).inputs["filler"] == "Mix #3"


@pytest.mark.parametrize(
    ("bore", "typed", "barrel"),
    [
        (".30-06", "24 in", "long"),  # 80 calibers
        ("9x19mm", "251 mm", "very short"),  # 27.9, and the classes meet at 28.3
        ("9x19mm", "256 mm", "short"),
        ("88 mm", "L/56", "medium"),
        ("88 mm", "40 calibers", "short"),
        ("88 mm", "about 60 calibers", "medium"),
        ("5 mm", "2 m", "extremely long"),
    ],
)
def test_a_measured_barrel_is_the_class_nearest_by_ratio(bore, typed, barrel):
    measured = design(gun(bore=bore, barrel=typed))

    assert measured.lines == design(gun(bore=bore, barrel=barrel)).lines
    assert measured.inputs["barrel"] == barrel
    assert any("estimate" in note.text and barrel in note.text for note in measured.notes)


def test_a_measured_barrel_follows_each_bore_of_a_family():
    family = vdesign.build(gun(bore="6 mm or 12 mm", barrel="24 in or short")).designs

    assert [each.inputs["barrel"] for each in family] == ["very long", "short", "medium", "short"]


def test_a_coil_guns_printed_barrel_reads_back():
    inputs = {"tl": 9, "technology": "electromag"}
    printed = design(gun(barrel="short", **inputs)).lines[0]["barrel_calibers"]

    assert design(gun(barrel=f"about {printed} calibers", **inputs)).inputs["barrel"] == "short"


@pytest.mark.parametrize("typed", ["12 gauge", "2.36 in", ".45 ACP", "9x19mm", "7.62 mm"])
def test_a_bore_prints_as_its_author_wrote_it(typed):
    assert design(gun(bore=typed)).summary.startswith(f"TL7 {typed} rifled")


@pytest.mark.parametrize(
    ("source", "name", "value"),
    [
        (gun(options="reliable reputation"), "options", ["reliable"]),
        (gun(action="electric gatling", barrels="6bbl"), "barrels", 6),
        (gun(bore="88 mm", ammo="ball, smoke, APCBC"), "ammo", ["solid", "CHEM", "APC"]),
        (gun(bore="88 mm", ammo="smoke"), "filler", "smoke"),
        (gun(action="semi-automatic", grip="folding stock", magazine=8), "shots", 8),
        ('beam "B" { tl: 9; Beam Type: laser; Beam Output: 60 kilojoules }', "output", 60),
        (
            'bomb "B" { tl: 7; diameter: 30 cm; warhead: HE; style: smart\n'
            "guidance: Optical Homing (OH) }",
            "guidance",
            "OH",
        ),
    ],
)
def test_the_wording_of_other_programs_and_of_real_guns(source, name, value):
    assert design(source).inputs[name] == value


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (gun(action="automatic"), "light automatic or heavy automatic"),
        (gun(ammo="tracer"), "build it as `solid`"),
        (gun(ammo="WP"), "`CHEM`"),
        (gun("muzzle velocity: 2800 fps"), "`barrel` and `power`"),
        (gun().replace("gun", "mortar"), "smoothbore muzzleloader"),
    ],
)
def test_what_the_rules_lack_gets_the_usual_way_to_build_it(source, says):
    assert says in problem(source).hint


@pytest.mark.parametrize(
    ("source", "condition"),
    [
        (gun("Wt.: 3.5kg"), "weight = 3.5kg"),
        (gun("1/2D: 500 yd"), "half_damage = 500 yd"),
        ('bomb "B" { tl: 6; diameter: 30 cm; warhead: HE; weight: 500 lb }', "weight = 500 lb"),
        (
            'torpedo "T" { tl: 6; diameter: 21 in; warhead: HE; motor: 900 lb; speed: 20 yd/s\n'
            "range: 6300 yd }",
            "max_range = 6300 yd",
        ),
    ],
)
def test_a_stat_given_as_an_input_offers_three_clauses(source, condition):
    offered = [fix.replacement for fix in problem(source).fixes]

    assert offered == [f"{word} {condition}" for word in ("near", "expect", "override")]


def test_a_house_kind_has_the_same_spellings():
    rules = """with slings
    patch slings { add kind sling {
      choice cord { row short; row long }
      input shot: mm
      input cord: cord = short also length: ft = if length > 3 ft then long else short
      stat reach, throw: yd = if cord is long then 100 yd else 50 yd
      unknown kind: bolas hint "build it as a sling"
    } }
    """

    assert design(rules + 'sling "S" { shot: .45 ACP; cord: 1 m; expect throw = 100 yd }')
    assert problem(rules + 'bolas "S" { shot: 1 in }').hint == "build it as a sling"
