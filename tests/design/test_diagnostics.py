"""One mistake gives one message, which says where, what is allowed, and whose rule it is."""

import pytest
from support import gun, problem

import vdesign


@pytest.mark.parametrize(
    ("source", "code", "marked", "says"),
    [
        (gun(bore="9 kg"), "wrong-unit", "9 kg", "a length"),
        (gun(bore="9"), "missing-unit", "9", "`9 mm`"),
        (gun(bore="9 nm"), "unknown-unit", "9 nm", "mm"),
        (gun(bore="50 cal"), "bad-value", "50 cal", "`.50 cal`"),
        (gun(bore="1.234,5 mm"), "bad-value", "1.234,5 mm", "not a clear number"),
        (gun(bore="9..12 mm step 1"), "bad-value", "12 mm step 1", "`by`"),
        (gun(bore="-9 mm"), "out-of-range", "-9 mm", "more than 0 mm"),
        (gun(bore="1e99 mm"), "limit", "1e99 mm", "too large"),
        (gun(bore="2 mm"), "bore-too-small", "2 mm", "TL8"),
        (gun(bore=None), "missing-input", '"Test"', "a length"),
        (gun(bore=None, bor="9 mm"), "unknown-input", "bor", "`bore`"),
        (gun(barel="long"), "unknown-input", "barel", "`barrel`"),
        (gun(barrel="lnog"), "unknown-value", "lnog", "`long`"),
        (gun(bore=".50"), "missing-unit", ".50", "`.50 cal`"),
        (gun(bore="0 gauge"), "out-of-range", "0 gauge", "more than 0 mm"),
        (gun(bore="9 G"), "wrong-unit", "9 G", "an acceleration"),
        (gun(bore="9 mm // big"), "unknown-unit", "9 mm // big", "starts with #"),
        (gun(action="gatling"), "unknown-value", "gatling", "be mechanical gatling or electric"),
        (gun(ammo="ball and AP"), "unknown-value", "ball and AP", "`solid, AP`"),
        (gun(ammo="[solid, AP]"), "bad-value", "[solid, AP]", "no brackets"),
        (gun(recoilless="yes"), "unknown-input", "recoilless", "`options: recoilless`"),
        (gun("revolver", action=None), "syntax", "revolver", "`action: revolver`"),
        (gun(like='"M2"', tl=None), "unknown-input", "like", "before the brace"),
        (gun('like "M2"', tl=None), "syntax", 'like "M2"', "before the brace"),
        (gun("expect acc > 1 and ss < 30"), "bad-value", "1 and ss < 30", "each condition"),
        (
            'rulebook ve2\nbomb "B" { tl: 7; diameter: 9 cm; warhead: HE; speed: 9 yd/s }',
            "out-of-range",
            "9 yd/s",
            "must be 80 yd/s, not 9 yd/s",
        ),
        (
            "with p\npatch p { remove gun.barrel.medium }\n" + gun(),
            "unavailable",
            '"Test"',
            "`barrel` defaults to `medium`",
        ),
        (
            "with p\npatch p { remove gun.propellant.standard }\n" + gun(),
            "unavailable",
            '"Test"',
            "`propellant` defaults to `standard`",
        ),
        (gun(weight="9 lb"), "unknown-input", "weight", "expect weight"),
        (gun(tl=17), "out-of-range", "17", "from 3 to 16"),
        (gun(tl=7.5), "bad-value", "7.5", "whole number"),
        (gun("tl 7", tl=None), "syntax", "tl 7", "`tl: 7`"),
        (gun("caliber: 8 mm"), "repeated-input", "caliber", "twice"),
        (gun(ammo="solid, plasma"), "ammo-tl", "plasma", "TL11"),
        (gun(ammo="solid, plasma", tl=11), "ammo-bore", "plasma", "at least 20 mm"),
        (gun(ammo="AP, ap"), "repeated-value", "ap", "twice"),
        (gun(options="reliable, carriage"), "option-misfit", "carriage", "muzzleloaders"),
        (gun(rof=3), "irrelevant-input", "3", "automatics"),
        (gun(action="light automatic", rof=17), "out-of-range", "17", "from 3 to 16"),
        ("rulebook ve2\n" + gun(ammo="gel"), "unavailable", "gel", "other-ammunition"),
        (gun(round="short"), "unavailable", "round", "custom-rounds"),
        (gun().replace("gun", "gnu"), "unknown-kind", "gnu", "gun"),
        ("with dice-round-up\n" + gun(), "unknown-patch", "dice-round-up", "`dice-round-down`"),
    ],
)
def test_one_mistake(source, code, marked, says):
    found = problem(source)

    assert (found.code, found.span.text) == (code, marked)
    assert says in f"{found.message} {found.hint}"


def test_all_of_a_designs_mistakes_come_together():
    result = vdesign.build(gun(barel="long", ammo="plasma, APHD", chambers=6, quality="nice"))

    assert [each.span.text for each in result.diagnostics] == [
        "barel",
        "plasma",
        "APHD",
        "6",
        "nice",
    ]
    assert {each.design for each in result.diagnostics} == {"Test"}


def test_a_warning_still_builds():
    result = vdesign.build('bomb "Big" { tl: 7; diameter: 4 m; warhead: HE }')

    assert [each.severity for each in result.diagnostics] == ["warning"]
    assert result.ok
    assert result.designs


def test_the_report_shows_the_source_the_rule_and_a_way_out(run, write):
    write("a.wpn", gun(tl=11, bore="15 mm", ammo="solid, plasma"))

    done = run("build", "a.wpn")

    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "error: plasma rounds need a bore of at least 20 mm, and this one is 15 mm [ammo-bore]\n"
        "  --> a.wpn:6:16\n"
        "   |\n"
        " 3 |   bore: 15 mm\n"
        "   |         ----- `bore` is set here\n"
        " 6 |   ammo: solid, plasma\n"
        "   |                ^^^^^^\n"
        "   |\n"
        '   = design: "Test"\n'
        "   = rule: p. VE111, tool; plasma is from p. VE110, patch other-ammunition, stated\n"
        "   = hint: change the bore, or remove plasma\n"
        "\n"
    )


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "no designs"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (None, "no such file"),
    ],
)
def test_a_file_that_cannot_be_read_hides_no_other(run, write, content, says):
    write("good.wpn", gun())
    if content is not None:
        write("bad.wpn", content)

    done = run("build", "bad.wpn", "good.wpn")

    assert done.returncode == 1
    assert says in done.stderr
    assert "bad.wpn" in done.stderr
    assert done.stdout.startswith("Test")
