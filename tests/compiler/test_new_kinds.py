"""Kinds, parts and entries of a game master's own, and the plain spellings of house rules."""

import pytest
from support import design, gun, problem

import vdesign

TL = "input tl: whole from 1 to 16"
MINE = "{ tl: 7; diameter: 60 mm; warhead: HE }"


def patch(*changes):
    return "with p\npatch p {\n" + "\n".join(changes) + "\n}\n"


def figures(source, **rules):
    return design(source, **rules).lines[0]


def test_a_kind_that_lacks_what_a_part_needs_is_blamed_and_not_a_correct_patch():
    source = (
        patch("add gun.options { row silenced { tl: 6 } }") + f"kind sling {{ {TL}; use weapon }}"
    )
    found = problem(f"{source}\n{gun()}")

    assert (found.code, found.line, found.span.text) == ("unmet-need", 5, "weapon")
    assert "`input options: list of options`" in found.hint


def test_one_error_names_all_that_a_part_lacks():
    message = problem("kind grenade { use payloads }").message

    assert "`tl`, `options`, `payload` and `calibre`, as it uses payloads" in message


def test_a_need_must_be_met_in_its_own_type():
    found = problem("kind k { input tl: text; input options: list of options; use weapon }")

    assert (found.code, found.span.text) == ("wrong-type", "tl")


def test_whatever_else_a_new_kind_breaks_is_its_own_fault():
    part = "part p { rule double = 2 * size }\n"
    shipped = (
        f"kind k {{ {TL}; input options: list of options; use weapon; rule ruggedness = 1 }}\n"
    )

    assert problem(part + "kind k { use p }").span.text == "size"
    assert problem(patch("add gun.options { row ruggedness }") + shipped + gun()).line == 5


@pytest.mark.parametrize("rulebook", ["lloyd", "ve2"])
def test_payloads_need_only_a_payload_and_a_calibre(rulebook):
    kind = f"""kind shell {{
        {TL}; input options: list of options; input payload: payload; input calibre: in
        use payloads
    }}"""
    source = f'{kind}\nshell "S" {{ tl: 7; payload: HE; calibre: 40 mm }}'

    assert figures(source, rulebook=rulebook)["damage"] == "4d [4d]"  # 40³ ÷ 16,000


def test_a_new_kind_has_every_warhead_that_a_mine_has():
    kind = f"kind grenade {{ {TL}; input options: list of options; use warheads }}\n"
    family = "{ tl: 12; diameter: 60 mm; warhead: any }"
    grenades, mines = (
        {each.inputs["warhead"]: each.lines[0]["damage"] for each in vdesign.build(text).designs}
        for text in (f'{kind}grenade "G" {family}', f'mine "M" {family}')
    )

    assert grenades == mines
    assert {"HE", "HEAT", "flash-bang", "plasma"} <= grenades.keys()


@pytest.mark.parametrize(
    "kind", ["kind grenade like mine { %s }\n", patch("add kind grenade like mine { %s }")]
)
def test_a_kind_like_another_starts_as_its_copy(kind):
    mine, copy = figures(f'mine "M" {MINE}'), kind % "stat malf: malf = 14"

    assert figures(f'{kind % ""}grenade "G" {MINE}') == mine
    assert figures(f'{copy}grenade "G" {MINE}') == mine | {"malf": "14"}


def test_a_copy_of_guns_follows_the_rules_that_name_guns():
    pistol = gun(grip="pistol", ammo="solid, HP")
    copy = "kind sidearm like gun {}\n" + pistol.replace("gun", "sidearm")

    assert design(copy).lines == design(pistol).lines


def test_a_copy_can_be_named_where_its_model_can():
    source = f'kind grenade like mine {{}}\ngrenade "G" {MINE}\n'
    loadout = 'loadout "L" { tl: 7; stores "G" { count: 10 } }'

    assert figures(source + loadout)["ammo_weight"] == pytest.approx(10 * 60**3 / 125_000)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("kind a like b {}\nkind b like a {}", "cycle"),
        ("kind a like mien {}", "unknown-kind"),
        ("part a like mine {}", "syntax"),
        (patch("add gun { stat s = sum over options: 1 }"), "wrong-type"),
        (patch("add loadout { stat s = sum over weapon: weapon.wieght }"), "unknown-name"),
        (patch("add loadout { stat s = sum over tl: 1 }"), "wrong-type"),
        (patch("add loadout { stat s = sum over entry: sum over weapon: 1 }"), "limit"),
        (patch("add loadout.weapon { stat s: lb = loadout.weight }"), "unknown-name"),
        (
            patch("add loadout.weapon { stat s: text = sum over link: link.summary }"),
            "unknown-name",
        ),
        (patch("add loadout.weapon { entry inner { input name: text } }"), "misplaced"),
        (patch("add loadout { entry cargo { input mass: lb } }"), "wrong-type"),
        (patch("add gun { require a like last-tl(action) }"), "unknown-requirement"),
        (patch("add gun { columns cost after damge }"), "unknown-stat"),
    ],
)
def test_a_mistake_in_a_kind_is_reported_in_the_house_file(source, code):
    found = vdesign.build(source + "\n" + gun()).diagnostics

    assert {(each.code, each.file) for each in found} == {(code, "<text>")}


def test_modifiers_multiply_then_add_then_limit_in_whatever_order_they_come():
    rules = patch("add gun { stat s = 10 { a: at most 32; b: + 1; c: x 3; d: at least 5 } }")

    assert figures(rules + gun())["s"] == 31


@pytest.mark.parametrize("edition", [3, 4])
def test_a_placed_column_keeps_its_place(edition, write, run):
    rules = patch('add gun { stat pen "Pen" = damage.average; columns pen after damage }')
    done = run("build", write("a.wpn", rules + gun()), "--edition", edition)
    headings = next(line for line in done.stdout.splitlines() if "Damage" in line).split()

    assert headings[headings.index("Damage") + 1] == "Pen"


def test_plain_spellings():
    rules = patch(
        "add gun.ammo { row soft { tl: 7; bore: 10 mm; kinetic: 1; divisor: 0.5; acc: +1 } }",
        "add gun { input spares: whole from 1 = 1; stat kit = spares + (bore in cm) }",
        "remove gun.ammo.APDU, gun.ammo.APHD",
    )
    soft, solid = design(rules + gun(bore="10 mm", ammo="soft, solid")).lines

    assert (soft["damage"], soft["acc"], soft["kit"]) == ("7d+2(0.5)", solid["acc"] + 1, 2)
    assert "at least 10 mm" in problem(rules + gun(ammo="soft")).message
    assert problem(rules + gun(tl=11, ammo="APHD")).code == "unavailable"


def test_a_least_bore_replaces_a_class_of_bores():
    rules = patch("replace gun.ammo.APDS.bore = 8 mm")

    assert design(rules + gun(ammo="APDS")).rounds == ["APDS"]


def test_a_string_may_span_lines_but_an_open_quote_is_still_found():
    note = 'add gun {\n  note n: "One\n    {bore}, two."\n}'
    unclosed = 'add gun {\n  note a: "One\n  note b: "Two"\n}'

    assert "One 9 mm, two." in [each.text for each in design(patch(note) + gun()).notes]
    assert problem(patch(unclosed) + gun()).line == 4


def test_a_kind_with_no_conversion_says_so_in_the_fourth_edition():
    source = """
    kind petard { input tl: whole; input options: list of options; use warheads }
    kind trap like mine {}
    petard "P" { tl: 7; diameter: 60 mm; warhead: HE }
    trap "T" { tl: 7; diameter: 60 mm; warhead: HE }
    """
    petard, trap = vdesign.build(source, with_patches=["fourth-edition"]).designs

    assert "not-converted" in [note.id for note in petard.notes]
    assert "not-converted" not in [note.id for note in trap.notes]
