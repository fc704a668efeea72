"""Designs as people really type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import design, gun, problem

import vdesign


@pytest.mark.parametrize(
    ("written", "millimetres"),
    [
        ("7.62mm", 7.62),
        ("7,62 mm", 7.62),
        ("1,620 mm", 1620),
        ("0,308 in", 7.8232),
        ("0.3 in", 7.62),
        (".50 cal", 12.7),
        ('5"', 127),
        ("1/2 inch", 12.7),
        ("8.8 CM", 88),
        ("9\u00a0mm.", 9),
        ("20-mm", 20),
        ("9 mm,", 9),
        ("12 gauge", pytest.approx(18.5, abs=0.05)),
    ],
)
def test_a_bore_in_any_unit(written, millimetres):
    assert design(gun(bore=written)).inputs["bore"] == millimetres


@pytest.mark.parametrize(
    ("field", "written", "canonical"),
    [
        ("tl", "TL8", 8),
        ("tl", "tl 8", 8),
        ("power", "Low-Powered", "low"),
        ("technology", "Gauss", "electromag"),
        ("action", "slow auto", "slow autoloader"),
        ("action", "MUZZLE_LOADER", "muzzleloader"),
        ("barrel", "“very long”", "very long"),
        ("options", "recoiless,", ["recoilless"]),
        ("options", "none", []),
        ("ammo", "ap ,Solid", ["AP", "solid"]),
    ],
)
def test_usual_spellings(field, written, canonical):
    assert design(gun(**{"tl": 8} | {field: written})).inputs[field] == canonical


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace('"Test"', "“Test”"),
        lambda text: text.replace("\n", " # a comment, with } and ;\n"),
        lambda text: text.replace("\n", ";"),
        lambda text: text.replace(" {", "\n{"),
        lambda text: text.replace("bore:", "Caliber :"),
        str.upper,
        str.rstrip,
    ],
)
def test_layout_changes_nothing(retype):
    assert design(retype(gun())).lines == design(gun()).lines


def test_a_byte_order_mark_changes_nothing(write):
    assert design(write("a.wpn", "\ufeff" + gun())).lines == design(gun()).lines


@pytest.mark.parametrize("patch", ["no-gun", "part one", "kind of use"])
def test_a_switch_reads_alike_with_and_without_definitions_in_the_file(patch):
    source = f"with {patch}\n{gun()}"

    assert problem(source).code == problem(source + "patch p {}").code


def test_an_inch_mark_opens_no_string():
    assert design(gun(bore='3"; description: "a 3 inch gun" # 3" bore')).inputs["bore"] == 76.2


def test_a_list_of_patches_may_end_in_a_comma():
    assert "gas-guns" in design("with custom-rounds, gas-guns,\n" + gun()).patches


def test_text_in_quotes_may_hold_anything():
    built = design(gun(r'description: "a; b } # \"c\""', tags="x, y"))

    assert (built.description, built.tags) == ('a; b } # "c"', ("x", "y"))


def test_several_syntax_errors_in_one_run():
    source = "gun One {\n tl: 7\n}\n" + gun() + 'gun "Two {\n}\n' + 'gun "Three"\n tl: 7\n}\n'

    result = vdesign.build(source)

    assert [(each.code, each.line) for each in result.diagnostics] == [
        ("syntax", 1),
        ("syntax", 11),
        ("syntax", 13),
    ]
    assert [each.name for each in result.designs] == ["Test"]


def test_a_missing_brace_hides_no_other_design():
    result = vdesign.build(gun().replace("}", "").replace("Test", "Open") + gun())

    assert [(each.code, each.design) for each in result.diagnostics] == [("unclosed-brace", "Open")]
    assert [each.name for each in result.designs] == ["Test"]


def test_several_syntax_errors_in_one_patch():
    source = """
        patch p {
          replace gun.carry = 1 + * 2
          add gun {
            require x: tl > > 3
              else "no"
          }
          replace gun.jolt = )
        }
    """

    assert [each.line for each in vdesign.build(source).diagnostics] == [3, 5, 8]


@pytest.mark.parametrize("source", ["with a} b\n}\n", "rulebook ve2 )", "patch p {} }"])
def test_a_statement_followed_by_rubbish(source):
    assert "syntax" in {each.code for each in vdesign.build(source).diagnostics}


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("patch p { add gun.cost.m: x 2 if held }", "`when`"),
        ("patch p { add gun.cost.m: + 10% }", "x 1.1"),
        ('patch p { note n: "hello" }', "add gun {"),
        ("rulebook r extends ve2 { remove gun.carry }", "patch NAME"),
        ('patch p { add gun {\n require tl <= 8 else "no"\n} }', "require NAME"),
        ("patch p {\nadd gun { require x: tl < 7 }\n}", 'else "a message"'),
        ("rulebook: ve2", "`rulebook ve2`"),
    ],
)
def test_usual_slips_in_house_rules(source, says):
    assert says in problem(source).hint


def test_a_misspelled_header_does_not_build_under_other_rules():
    result = vdesign.build("rulbook ve2\n" + gun())

    assert [each.hint for each in result.diagnostics] == ["did you mean `rulebook`?"]
    assert result.designs == []


def test_deep_nesting_is_refused():
    source = f"patch p {{ replace gun.era_cost = {'(' * 5000}1{')' * 5000} }}"

    assert problem(source).code == "limit"


@given(st.data())
def test_any_damage_to_a_file_gives_a_result_or_a_located_diagnostic(data):
    text = "rulebook lloyd\n" + gun("expect weight < 150 lb", ammo="solid, AP")
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, min(start + 8, len(text))))
    inserted = data.draw(st.text('{}":;#,.\n \\“x7-/é\x1b', max_size=4))

    result = vdesign.build(text[:start] + inserted + text[end:])

    assert result.designs or not result.ok
    assert all(each.line >= 1 and each.column >= 1 for each in result.diagnostics)
