"""What the form does to the text."""

import gc
from functools import reduce
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from support import design, gun

from vdesign.base.source import Source
from vdesign.syntax.files import parse_file
from vdesign.workbench import answers
from vdesign.workbench.protocol import Edit, Figure, Question
from vdesign.workbench.working import working_view

ROOT = Path(__file__).parent
LAYOUTS = [
    'gun "A" {}',
    'gun "A" { tl: 7; bore: 9 mm }',
    'gun "A" { bore: 9 mm; description: "x"; expect weight < 9 lb }',
    'gun "A" # a { in a comment\n{ # why\n\ttl:\n\tbore: 9 mm; # small\n}',
    'gun "A" like "B" {\n  expect malf = "Crit." # check\n  tl: 7 }',
]


def question(text, *edits):
    return Question("a.wpn", {"a.wpn": text}, edits=list(edits))


def after(text, *edits):
    return answers.opened(ROOT, question(text, *edits)).source.text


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
        ("{\n  tl: 7 # why\n}", ("tl", ""), "{\n  # why\n}"),
        ("{ tl: 7; rof: 3 }", ("tl", ""), "{ rof: 3 }"),
        ("{ tags: a }", ("tags", "No. #1"), '{ tags: "No. #1" }'),
        ('like "B" { ammo: AP }', ("ammo",), 'like "B" { ammo: default }'),
    ],
)
def test_a_field_changes_only_its_own_text(before, edit, expected):
    assert after(f'gun "A" {before}', setting(*edit)) == f'gun "A" {expected}'


TYPED = st.text('ab 9;#{}"“”\\\n,:.é😀', max_size=8)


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


def test_a_name_typed_on_the_way_to_another_captures_nothing():
    text = 'gun "A" {}\ngun "B" {}\ngun "C" like "B" {}'
    typing = [Edit("rename", value=name) for name in ("", "B", "B2")]

    assert after(text, *typing) == text.replace('"A"', '"B2"')


def test_deleting_a_copy_gives_back_the_file():
    copied = after(gun(), Edit("copy"))

    assert design(copied).name == "Test 2"
    assert after(copied, Edit("delete", design=1)) == gun()


def test_a_kept_member_is_a_plain_design():
    family = gun("where weight > 1 lb; expect acc > 1", tl="7..8", barrel="any")
    keep = Edit("keep", value="Mine", picks={"tl": "8", "barrel": "long"})

    kept = design(after(family, keep))

    assert (kept.name, kept.lines) == ("Mine", design(gun(tl=8, barrel="long")).lines)
    assert [clause.span.text for clause in kept.draft.clauses] == ["expect acc > 1"]


def test_a_kind_can_be_added_twice():
    text = after("", Edit("add", value="launcher"), Edit("add", value="launcher"))

    assert design(text).name == "Rocket pod 2"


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


def test_edits_leave_nothing_behind():
    def objects_after(bores):
        for bore in bores:
            asked = question(gun(), setting("bore", str(bore)))
            answers.view(ROOT, asked)
            working_view(ROOT, evolve(asked, figure=Figure("weight")))
        gc.collect()
        return sum(isinstance(each, Source) for each in gc.get_objects())

    assert objects_after(range(10, 15)) == objects_after(range(15, 40))
