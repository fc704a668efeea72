"""`vdesign fmt`: the canonical layout and spelling, and what it must leave alone."""

import os
import re
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, cases, gun, source_of

import vdesign
from vdesign import api
from vdesign.base.source import Source
from vdesign.editing.formatter import formatted
from vdesign.editing.spelling import spelled
from vdesign.syntax.files import END, words
from vdesign.syntax.parsers import parser

pytestmark = pytest.mark.slow

MESSY = 'GUN "A"{TL:TL7;caliber:9mm;tech:Rifle;action:Slow_Auto}'
TIDY = 'gun "A" {\n  tl: 7\n  bore: 9 mm\n  technology: rifled\n  action: slow autoloader\n}\n'


def fmt(text):
    catalog = api.load([text])
    return formatted(catalog, catalog.roots[0])


def assert_formats(text, expected):
    expected = dedent(expected).lstrip("\n")
    assert fmt(text) == expected
    assert fmt(expected) == expected


def test_a_file_is_rewritten_in_place(run, write):
    path = write("armory/a.wpn", b"\xef\xbb\xbf" + MESSY.replace(";", "\r\n").encode())
    path.chmod(0o640)

    done = run("fmt", "armory")

    assert (done.returncode, done.stdout) == (0, "formatted armory/a.wpn\n")
    assert path.read_bytes() == TIDY.encode()
    assert path.stat().st_mode & 0o777 == 0o640
    assert [each.name for each in path.parent.iterdir()] == ["a.wpn"]


def test_check_names_the_untidy_files_and_changes_nothing(run, write):
    messy, _ = write("a.wpn", MESSY), write("b.wpn", TIDY)

    done = run("fmt", "--check", ".")

    assert (done.returncode, done.stdout) == (1, "would format a.wpn\n")
    assert messy.read_text() == MESSY
    assert run("fmt", "--check", "b.wpn").returncode == 0


def test_a_tidy_file_and_an_imported_one_are_not_touched(run, write):
    paths = write("a.wpn", f'import "b.wpn"\n\n{TIDY}'), write("b.wpn", MESSY)
    for path in paths:
        os.utime(path, (0, 0))

    assert run("fmt", "a.wpn").stdout == ""
    assert [path.stat().st_mtime for path in paths] == [0, 0]


def test_standard_input_goes_to_standard_output(run):
    assert run("fmt", "-", stdin=MESSY).stdout == TIDY
    assert run("fmt", "--check", "-", stdin=MESSY).returncode == 1
    assert run("fmt", "--check", "-", stdin=TIDY).returncode == 0


@pytest.mark.parametrize(
    "broken",
    [
        MESSY[:-1],
        MESSY.replace("caliber:", "caliber "),
        MESSY + "}",
        "patch p {replace gun.era_cost = 1 +}",
        'patch p {add gun {note n: "{tl +}"}}',
        b"gun \xff",
    ],
)
def test_a_file_with_a_syntax_error_is_left_alone_and_hides_no_other(run, write, broken):
    bad, good = write("a.wpn", broken), write("b.wpn", MESSY)
    before = bad.read_bytes()

    done = run("fmt", ".")

    assert done.returncode == 1
    assert "error" in done.stderr and "a.wpn" in done.stderr
    assert (bad.read_bytes(), good.read_text()) == (before, TIDY)


def test_a_missing_file_is_reported(run):
    done = run("fmt", "nothing.wpn")
    assert done.returncode == 1
    assert "there is no such file" in done.stderr


def test_a_link_stays_a_link(run, write, tmp_path):
    target = write("real.wpn", MESSY)
    (tmp_path / "link.wpn").symlink_to(target)

    run("fmt", "link.wpn")

    assert (tmp_path / "link.wpn").is_symlink()
    assert target.read_text() == TIDY


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("Calibre : .50cal", "bore: .50 cal"),
        ("bore: 7,62mm", "bore: 7.62 mm"),
        ("bore: 7,620\u00a0mm", "bore: 7,620 mm"),
        ("bore: 12-gauge", "bore: 12 gauge"),
        ('bore: 3 "', 'bore: 3"'),
        ("barrels: 2 barrels,", "barrels: 2"),
        ("rounds: ap ,Rubber,", "ammo: AP, plastic"),
        ("power: Low-Powered", "power: low"),
        ("barrel: DEFAULT", "barrel: default"),
        ("Description: “A # of shots; {1}”", 'description: "A # of shots; {1}"'),
        ("description: plain  words", 'description: "plain  words"'),
        ("TAGS: a,“b, c” ,", 'tags: a, "b, c"'),
        ("Expect: Weight≤150.0lbs.", "expect weight <= 150.0 lbs."),
        ("expect CPS==$1,175±$5 for rubber", "expect cps = $1,175 +- $5 for plastic"),
        ("expect malf = “crit”", 'expect malf = "Crit."'),
        ("expect rof >= 1/6", "expect rof >= 1/6"),
        ("expect rcl = —", "expect rcl = none"),
        ("TL: TL7 .. TL9", "tl: 7..9"),
        ("bore: 20mm…120mm BY 0,5mm or 1in", "bore: 20 mm..120 mm by 0.5 mm or 1 in"),
        ("bore: 5 .. 10mm by 2", "bore: 5..10 mm by 2"),
        ("barrel: Extra_Short .. LONG", "barrel: extremely short..long"),
        ("ammo: solid ,ap OR Rubber or ANY", "ammo: solid, AP or plastic or any"),
        ("WHERE Weight<=600lb", "where weight <= 600 lb"),
        ("Minimise: Damage Dice", "minimize damage_dice"),
        ("Barel:  Very  Lng", "Barel: Very  Lng"),
        ("Barrel:  Very  Lng", "barrel: Very  Lng"),
        ("Barrel:", "barrel:"),
    ],
)
def test_spelling(written, canonical):
    assert_formats(f'gun "A" {{ {written}\n}}', f'gun "A" {{\n  {canonical}\n}}\n')


@pytest.mark.parametrize(
    ("written", "canonical"),
    [("Hydra", '"Hydra"'), ("A  OR “B”", '"A" or "B"'), ("ANY", "any"), ("“A or B”", '"A or B"')],
)
def test_a_choice_of_designs_is_not_taken_for_one_name(written, canonical):
    template = 'launcher "L" {{\n  missile: {}\n}}\n'
    assert_formats(template.format(written), template.format(canonical))


@pytest.mark.parametrize("line", ['bore: 3"', 'bore: 3 "', "bore: 3”", 'where bore < 3 "'])
def test_an_inch_mark_costs_no_comment(line):
    assert '# the "big" one' in fmt(f'gun "A" {{\n  {line}  # the "big" one\n}}')


def test_a_list_of_patches_may_end_in_a_comma():
    assert_formats("WITH Gas Guns ,\n", "with gas-guns,\n")


def test_spellings_come_from_house_rules():
    """Unless the canonical name would be read as something else."""
    rules = 'with p\npatch p { add gun.options { row bayonet, knife; row "default", usual } }\n'

    assert "options: bayonet\n" in fmt(rules + gun(options="KNIFE"))
    assert "options: usual\n" in fmt(rules + gun(options="usual"))


def test_layout_of_designs_and_their_comments():
    assert_formats(
        "\n\n# Head\n\n\nRULEBOOK Lloyd;without Dice Round_Down,GATLING-ROF # why\n# Above\n"
        "gun “A”\n{ # open\n\n\ttl:7 # one\n bore:9mm;# two\n\n\n# three\n\n"
        '}gun "B"\nLIKE "A"{\n}\n'
        "# end",
        """
        # Head

        rulebook lloyd
        without dice-round-down, gatling-rof  # why

        # Above
        gun "A" {     # open
          tl: 7       # one
          bore: 9 mm  # two

          # three
        }

        gun "B" like "A" {}

        # end
        """,
    )


def test_without_its_rules_a_file_is_only_laid_out():
    text = 'import "lost.wpn"\ngun "A" {Caliber:9mm}'
    assert_formats(text, 'import "lost.wpn"\n\ngun "A" {\n  Caliber: 9mm\n}\n')


def test_a_profile_is_only_laid_out():
    text = 'rulebook altwar\nprofile "A" {Damage :H2/F2;range:S/3/–}'
    assert_formats(text, 'rulebook altwar\n\nprofile "A" {\n  Damage: H2/F2\n  range: S/3/–\n}\n')


def test_layout_of_rules():
    assert_formats(
        """PATCH p “About”[ VE1,stated ]
        {add gun{
        rule a(n:yd):$/lb=max (- 1,n/2yd)×$ 3/lb
        *(1
        +2)   [VE2]{
        m:*2 WHEN tl≥7;n:-1}
        rule b=if tl==7
        then cases tl{
        up to 3:1;;
        else:2}
        else barrel . range^2
        row c{tl:1;
        hidden power:2}
        }}""",
        """
        patch p "About" [VE1, stated] {
          add gun {
            rule a(n: yd): $/lb = max(-1, n / 2 yd) * $3/lb
              * (1
                + 2) [VE2] {
              m: x 2 when tl >= 7; n: - 1
            }
            rule b = if tl = 7
              then cases tl {
                up to 3: 1
                else: 2
              }
              else barrel.range ^ 2
            row c {
              tl: 1;
              hidden power: 2
            }
          }
        }
        """,
    )


def test_each_table_is_aligned_by_itself():
    assert_formats(
        'part p { choice c {\n|c|about|\n|:---|---:|\n|long name,b|"a|b"|\n# why\n|x||\n'
        '|c|tl|\n|---|\n|"砲"|1|\n}}',
        """
        part p {
          choice c {
            | c            | about |
            |--------------|-------|
            | long name, b | "a|b" |
            # why
            | x            |       |
            | c    | tl |
            |------|----|
            | "砲" | 1  |
          }
        }
        """,
    )


def results(text):
    result = vdesign.build(text)
    designs = [(d.name, d.description, d.tags, d.inputs, d.lines, d.notes) for d in result.designs]
    return designs, [problem.code for problem in result.diagnostics]


def comments(text):
    return re.findall(r"#c\d+.*\S", text)


def comment(random):
    return f"#c{random.randrange(999)} " + random.choice(["plain", "{ ; }", "it's ünï 🔫", "| # |"])


def line_break(random):
    ends = ["\n", "\r\n", "\n\n\n", f" {comment(random)}\n", f"\n{comment(random)}\n\n"]
    return random.choice(ends) + random.choice(["", "  ", "\t", "     "])


def retyped(random, text):
    """A design as another player might type it."""
    lines = []
    for line in text.splitlines():
        line = random.choice([str, str.upper, str.title])(line) if '"' not in line else line
        line = line.strip().replace(": ", random.choice([":", " : ", ":\u00a0"]))
        line = re.sub(r"(?<=\d) ", random.choice(["", "  "]), line)
        if not re.search(r"\b(or|by|where|expect|minimise)\b", line, re.IGNORECASE):
            line = re.sub(r"(?<=[a-z])[ _](?=[a-z])", random.choice(" -_"), line)
        line = re.sub(r'"(.*)"', random.choice([r'"\1"', r"“\1”"]), line)
        is_field = ":" in line
        lines.append(line + random.choice([line_break(random), *[";", " ; ", ",\n"] * is_field]))
    return "".join(lines)


@settings(max_examples=150)
@given(st.sampled_from(cases("computed")), st.randoms(use_true_random=True))
def test_designs_keep_their_results_and_comments(case, random):
    clean = f"rulebook {case['rulebook']}\n{source_of(case['spec'])}"
    header, designs = clean.split("\n", 1)
    text = f"{header}\n{retyped(random, designs)}"

    tidy = fmt(text)

    assert results(tidy) == results(text)
    assert comments(tidy) == comments(text)
    assert fmt(tidy) == tidy


OPEN_LINES = (
    ("tl: 7", "tl: 7..8", "tl: TL6 or TL9", "tl: any"),
    ("bore: 9 mm", "bore: 8..10 mm", "bore: .3 in .. .5 in by 0,1 in", "bore: 12 gauge or 20 mm"),
    ("technology: rifle", "technology: smooth or gauss"),
    ("action: breechloading", "action: slow auto..light auto"),
    ("ammo: solid", "ammo: solid, rubber or HE"),
    ("tags: a", "where weight <= 20 kg", "minimise cost", "expect acc >= 1"),
)


@settings(max_examples=40)
@given(st.tuples(*map(st.sampled_from, OPEN_LINES)), st.randoms(use_true_random=True))
def test_families_keep_their_members(lines, random):
    text = retyped(random, "\n".join(['gun "F" {', *lines, "}"]))

    tidy = fmt(text)

    assert results(tidy) == results(text)
    assert fmt(tidy) == tidy


def tokens(text):
    return [(w.type, spelled(w)) for w in words(Source("", text)) if w.type != END]


def tree(text):
    """A table's ruler is as wide as its cells, which a line break in one of them changes."""
    return parser("file").parse(re.sub(r"\|(-{3,}\|)+", "|---|", text))


def reflowed(random, text):
    """The same rules with other space, and with comments wherever a line may break."""
    pieces, source, done = [], Source("", text), 0
    for word in words(source):
        if word.type == END:
            gap = text[word.span.start]
            pieces.append(random.choice([";", "; " + line_break(random)]) if gap == ";" else "")
            pieces.append(line_break(random) if gap == "\n" else "")
        elif word.type in ("LBRACE", "COLON", "EQUAL", "LEFT", "TIMES") and random.random() < 0.2:
            pieces.append(f" {word.span.text} {line_break(random)}")
        else:
            pieces.append(" " * random.randint(word.span.start > done, 2) + word.span.text)
        done = word.span.end
    return "".join(pieces)


RULE_FILES = sorted((ROOT / "rulebooks").glob("*.wpn"))


@settings(max_examples=15)
@given(st.sampled_from(RULE_FILES), st.randoms(use_true_random=True))
def test_rules_keep_their_syntax_and_comments(path, random):
    original = path.read_text(encoding="utf-8")
    text = reflowed(random, original)

    tidy = fmt(text)

    assert tree(tidy) == tree(fmt(original))
    assert tokens(tidy) == tokens(original)
    assert comments(tidy) == comments(text)
    assert fmt(tidy) == tidy


@settings(max_examples=10)
@given(st.randoms(use_true_random=True))
def test_house_rules_keep_their_results(random):
    rules = """
        patch p {
          replace gun.era_cost = 2 - -1
          add gun.cost.dear: × 1.5 when tl ≥ 7 and not (bore == 20mm)
          replace gun.barrel_damage = cases tl { up to 6: 1; else: barrel.damage ^ 2 }
        }
    """
    text = f"with p\n{reflowed(random, rules)}\n{gun()}"

    assert results(fmt(text)) == results(text) != results(gun())
    assert results(text)[1] == []
