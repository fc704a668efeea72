"""What the form does to the text."""

from functools import reduce

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from support import design, gun

from vdesign.base.diagnostics import UsageError
from vdesign.base.host import Host
from vdesign.base.source import Source
from vdesign.editing.document import DraftId, OpenFile
from vdesign.editing.edits import Edit, edited, moved
from vdesign.syntax.files import parse_file

LAYOUTS = [
    'gun "A" {}',
    'gun "A" { tl: 7; bore: 9 mm }',
    'gun "A" { bore: 9 mm; description: "x"; expect weight < 9 lb }',
    'gun "A" # a { in a comment\n{ # why\n\ttl:\n\tbore: 9 mm; # small\n}',
    'gun "A" like "B" {\n  expect malf = "Crit." # check\n  tl: 7 }',
]


def after(text, *edits):
    """An edit that names no design is of the first."""
    for edit in edits:
        file = OpenFile(Host(), Source("a.wpn", text))
        named = edit.design or file.id_in_view
        text = edited(file, evolve(edit, design=named)).source.text
    return text


def setting(name, *values):
    return Edit("set", name=name, values=list(values))


@pytest.mark.parametrize(
    ("before", "edit", "expected"),
    [
        ("{\n  Caliber : .50 cal # big\n}", ("bore", "9"), "{\n  Caliber : 9 mm # big\n}"),
        ("{\n\ttl: 7 # new\n}", ("bore", ".3 in"), "{\n\ttl: 7 # new\n\tbore: .3 in\n}"),
        ("{ tl: 7 }", ("ammo", "solid", "AP"), "{ tl: 7; ammo: solid, AP }"),
        ("{}", ("tl", "7"), "{\n  tl: 7\n}"),
        ("{\n  tl:\n}", ("tl", "7"), "{\n  tl: 7\n}"),
        ("{\n  tl: 7\n  rof: 3\n}", ("tl", ""), "{\n  rof: 3\n}"),
        ("{\n  tl: 7 # why\n}", ("tl", ""), "{\n  # tl: # why\n}"),
        ("{\n  # tl: # why\n  rof: 3\n}", ("tl", "8"), "{\n  tl: 8 # why\n  rof: 3\n}"),
        ("{\n  # why\n  tl: 7\n}", ("tl", ""), "{\n  # why\n  # tl:\n}"),
        ("{\n  # tl: 6\n}", ("tl", "8"), "{\n  tl: 8\n  # tl: 6\n}"),
        ("{ bore: 9 mm }", ("bore", "10..80 by 5"), "{ bore: 10..80 mm by 5 }"),
        ("{ bore: 9 mm }", ("bore", "9 or 1 in..2"), "{ bore: 9 mm or 1 in..2 }"),
        ("{ tl: 7; rof: 3 }", ("tl", ""), "{ rof: 3 }"),
        ("{ tags: a }", ("tags", "a; b"), '{ tags: "a; b" }'),
        ('like "B" { ammo: AP }', ("ammo",), 'like "B" { ammo: default }'),
    ],
)
def test_a_field_changes_only_its_own_text(before, edit, expected):
    assert after(f'gun "A" {before}', setting(*edit)) == f'gun "A" {expected}'


TYPED = st.text('ab 9;#{}"“”\\\n,:.é😀', max_size=8)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(LAYOUTS),
    st.lists(st.tuples(st.sampled_from(["tl", "bore", "description", "filler"]), TYPED)),
)
def test_nothing_typed_in_a_box_reaches_another_line(layout, typed):
    text = f'{layout} gun "B" {{ rof: 3 }} # end'

    def shape(text):
        file = parse_file(Source("", text))
        first, second = file.drafts
        untouched = (line for line in first.fields if line.name.text not in dict(typed))
        lines = [line.span.text for line in (*untouched, *first.clauses, *second.fields)]
        return lines, first.strays, file.diagnostics, bool(first.end)

    result = reduce(lambda text, each: after(text, setting(*each)), typed, text)

    assert shape(result) == shape(text)
    assert all(comment in result for comment in ("# why", "# small", "# check") if comment in text)


def test_a_renamed_design_is_still_found():
    text = 'missile "M" {}\nmissile "N" like "m" {}\nlauncher "L" { missile: M }'

    assert after(text, Edit("rename", value='5" Zuni')) == (
        'missile "5\\" Zuni" {}\nmissile "N" like "5\\" Zuni" {}\n'
        'launcher "L" { missile: "5\\" Zuni" }'
    )


@pytest.mark.parametrize("name", ["", " ", "B", "b"])
def test_a_name_that_is_blank_or_taken_is_refused(name):
    with pytest.raises(UsageError, match='"A" keeps its name'):
        after('gun "A" {}\ngun "B" {}\ngun "C" like "B" {}', Edit("rename", value=name))


def test_a_rename_reaches_the_alternatives_of_a_search():
    text = 'missile "M" {}\nmissile "N" {}\nlauncher "L" { missile: "N" or "M"; description: M }'

    assert after(text, Edit("rename", value="P")) == text.replace('"M"', '"P"')


def test_an_edit_of_a_design_that_has_gone_is_refused():
    with pytest.raises(UsageError, match='"Other" is no longer'):
        after(gun(), Edit("delete", DraftId("Other")))


def test_designs_of_one_name_are_told_apart():
    twins = 'gun "A" { tl: 7 }\ngun "A" { tl: 8 }\n'

    assert after(twins, Edit("delete", DraftId("A", twin=1))) == 'gun "A" { tl: 7 }\n'


def test_a_file_saved_elsewhere_keeps_its_imports():
    text = 'import "house/rules.wpn" # ours\n' + gun()

    assert moved(Source("a.wpn", text), "weapons/a.wpn") == text.replace('"house', '"../house')


LOADOUT = """loadout "Car" {
  tl: 7
  weapon "Test" { count: 2 }
  weapon "Test" {}
  link "Both" { weapons: "Test" }
}
"""


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (setting("load", "25 solid, 2 AP"), "{}", "{ load: 25 solid, 2 AP }"),
        (setting("design", "Other"), '"Test" {}', '"Other" {}'),
        (Edit("delete"), '  weapon "Test" {}\n', ""),
    ],
)
def test_an_edit_reaches_only_its_entry(edit, old, new):
    second = evolve(edit, entry=DraftId("Test", "weapon", 1))

    assert after(LOADOUT, second) == LOADOUT.replace(old, new)


def test_a_renamed_weapon_stays_in_its_loadout():
    text = gun() + LOADOUT

    assert after(text, Edit("rename", value="New")) == text.replace("Test", "New")


def test_deleting_a_copy_gives_back_the_file():
    copied = after(gun(), Edit("copy"))

    assert design(copied).name == "Test 2"
    assert after(copied, Edit("delete", DraftId("Test 2"))) == gun()


def test_a_kept_member_is_a_plain_design():
    family = gun("where weight > 1 lb; expect acc > 1", tl="7..8", barrel="any")
    keep = Edit("keep", picks={"tl": "8", "barrel": "long"})

    kept = design(after(family, keep))

    assert (kept.name, kept.lines) == ("Test 2", design(gun(tl=8, barrel="long")).lines)
    assert [clause.span.text for clause in kept.draft.clauses] == ["expect acc > 1"]


def test_added_designs_take_free_names_and_keep_to_each_other():
    pair = 'launcher "L" { missile: "M" }\nmissile "M" {}\n'

    assert after(pair, Edit("add", value=pair)) == (
        f'{pair}\nlauncher "L 2" {{ missile: "M 2" }}\nmissile "M 2" {{}}\n'
    )


@pytest.mark.parametrize("edit", [Edit("copy"), Edit("keep", picks={"tl": "8"})])
def test_a_copy_that_a_mistake_would_swallow_is_refused(edit):
    """Its picks would otherwise be written into the last design that can be read."""
    with pytest.raises(UsageError, match="Mend the end"):
        after(gun(tl="7..8") + "import 3\n" * 200, edit)


def test_tidy_is_fmt():
    assert after(gun().replace("  tl: 7", "TL:7"), Edit("tidy")).startswith(
        'gun "Test" {\n  tl: 7\n'
    )


@pytest.mark.parametrize(
    ("before", "action", "name", "expected"),
    [
        ("", "rulebook", "ve2", "rulebook ve2\n\n"),
        ("# Mine\n\n", "rulebook", "ve2", "# Mine\n\nrulebook ve2\n\n"),
        ("rulebook ve2 # old\n", "rulebook", "lloyd", "rulebook lloyd # old\n"),
        ("", "without", "gatling-rof", "without gatling-rof\n\n"),
        ("without gatling-rof\n\n", "with", "gatling-rof", ""),
        ("rulebook ve2\n", "with", "gatling-rof", "rulebook ve2\nwith gatling-rof\n"),
        ("without Gatling RoF, aphd\n", "with", "gatling-rof", "without aphd\n"),
        ("without aphd,\n  gatling-rof\n", "with", "gatling-rof", "without aphd\n"),
        ("without gatling-rof,\n", "with", "gatling-rof", ""),
        ("without aphd, gatling-rof,\n", "with", "gatling-rof", "without aphd\n"),
        ("without aphd, # x\n gatling-rof\n", "with", "gatling-rof", "without aphd # x\n"),
    ],
)
def test_the_choice_of_rules_is_written_in_the_header(before, action, name, expected):
    assert after(before + gun(), Edit(action, name=name)) == expected + gun()


def test_a_patch_brings_what_it_needs_and_leaves_with_it():
    text = 'patch a "A" {}\npatch b "B" { needs a }\n' + gun()

    on = after(text, Edit("with", name="b"))

    assert {"a", "b"} <= set(design(on).patches)
    assert after(on, Edit("without", name="a")) == text


def test_a_patch_takes_away_only_what_it_brought():
    text = 'patch a "A" {}\npatch b "B" { needs a }\n' + gun()
    there_and_back = Edit("with", name="b"), Edit("without", name="b")
    with_a = after(text, Edit("with", name="a"))

    assert after(text, *there_and_back) == text
    assert after(with_a, *there_and_back) == with_a
