"""A file without rules has a grammar of its own, which must read it as the whole grammar does."""

from hypothesis import given
from hypothesis import strategies as st

from vdesign.base.source import Source
from vdesign.syntax.files import parse_file

PIECES = [
    "tl: 7",
    "tech level:  8 ",
    "bore: .50",
    'description: "a; b } # c"',
    "ammo: #4 buckshot",
    "where: cost < $5",
    "expect weight = 3 lb",
    "near weight: 3",
    "# remark: none",
    "stray",
    "description: no. #1",
    "empty:",
    'gun "Inner" {',
    "}",
]
LINES = st.tuples(
    st.sampled_from(PIECES), st.sampled_from(["\n", "\n  ", ";", ";\n", " # x\n", " "])
)


def outline(draft):
    groups = draft.fields, draft.clauses, draft.strays
    lines = [[(line.start, line.text) for line in group] for group in groups]
    return draft.name, draft.title[1:], draft.end, lines, list(map(outline, draft.entries))


@given(st.lists(LINES, max_size=8))
def test_both_grammars_give_the_same_designs(lines):
    text = 'gun "A" {\n' + "".join(line + end for line, end in lines) + "}\n"
    plain = parse_file(Source("a.wpn", "# no rules\n" + text))
    ruled = parse_file(Source("a.wpn", "patch p {}\n" + text))

    assert list(map(outline, plain.drafts)) == list(map(outline, ruled.drafts))
