"""The three-way merge of .wpn text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vdesign.editing.merge import merge


def gun(name, tl=7, bore=9, more=""):
    return f'gun "{name}" {{\n  tl: {tl}\n  bore: {bore} mm\n{more}}}\n'


def file(*designs):
    return "\n".join(designs)


A, B = gun("A"), gun("B")


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        (A, gun("A", tl=8), gun("A", bore=10), gun("A", 8, 10)),
        (A, gun("A", 8, 10), gun("A", tl=8), gun("A", 8, 10)),
        (A, gun("A", tl=8), file(B, gun("A", bore=10)), file(B, gun("A", 8, 10))),
        (A, file(A, B), file(A, gun("C")), file(A, gun("C"), B)),
        (A, gun("Z"), gun("A", tl=8), gun("Z", tl=8)),
        (file(A, B), B, file(A, gun("B", tl=8)), gun("B", tl=8)),
        (A, gun("A", more="  x: 1\n"), gun("A", bore=10), gun("A", bore=10, more="  x: 1\n")),
        (
            'gun "A" { tl: 7; bore: 9 mm }',
            'gun "A" { tl: 8; bore: 9 mm }',
            'gun "A" { tl: 7; bore: 1 in }',
            'gun "A" { tl: 8; bore: 1 in }',
        ),
    ],
)
def test_changes_that_do_not_overlap_merge(base, mine, theirs, expected):
    merged = merge(base, mine, theirs)

    assert (merged.conflicts, merged.text()) == ([], expected)


@pytest.mark.parametrize(
    ("base", "mine", "theirs"),
    [
        (A, gun("A", bore=10), gun("A", bore=11)),
        (A, gun("A", more="  rof: 1\n"), gun("A", more="  rof: 2\n")),
        (file(A, B), file(gun("A", more="  rof: 1\n"), B), B),
        (A, file(A, B), file(A, gun("B", tl=8))),
        (A, gun("A", tl=8), gun("Another", bore=20)),
        (None, A, gun("A", more="  rof: 1\n")),
    ],
)
def test_overlapping_changes_conflict(base, mine, theirs):
    assert len(merge(base, mine, theirs).conflicts) == 1


def test_a_conflict_is_settled_alone():
    merged = merge(file(A, B), file(gun("A", 8), gun("B", 8)), file(gun("A", 9, 10), gun("B", 9)))
    first, second = merged.conflicts

    assert (first, second.line) == (("  tl: 8\n", "  tl: 9\n", 2, "A"), 7)
    assert merged.text({second.id}) == file(gun("A", 8, 10), gun("B", 9))


VERSIONS = st.dictionaries(st.sampled_from("ABCD"), st.tuples(st.integers(7, 8), st.integers(1, 2)))


@settings(derandomize=True, max_examples=300)
@given(VERSIONS, VERSIONS, VERSIONS)
def test_no_change_reaches_another_design(base, mine, theirs):
    """`Z` keeps its place, and each side changes one of its fields."""

    def text(version, z):
        return file(*(gun(name, *each) for name, each in version.items()), z)

    merged = merge(text(base, gun("Z")), text(mine, gun("Z", 5)), text(theirs, gun("Z", bore=5)))

    if not merged.conflicts:
        assert gun("Z", 5, 5) in merged.text()
    assert merged.text().count("tl: 5") == 1
