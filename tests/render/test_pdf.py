"""The three layouts as PDF, read back."""

import io
import itertools
import re
import shutil
import subprocess

import pytest
from printed import (
    AWKWARD_NAMES,
    CANNON,
    CANNON_FIGURES,
    EXTREMES,
    FAMILY,
    LAUNCHER,
    LAYOUTS,
    ONE_CARD_EACH,
    RIFLE,
    ROUNDS,
    designs,
    named,
    pages,
    type_sizes,
)
from pypdf import PdfReader
from support import SPECS

from vdesign.render import batches
from vdesign.render.formats import Options
from vdesign.render.pdf import render_pdf

pytestmark = pytest.mark.slow

CARD = 3.5 * 72, 2.5 * 72
WORD = re.compile(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)</word>')


def pdf(source, layout="sheet", **options):
    return render_pdf(designs(source), Options(layout, **options))


def text(source, layout="sheet", **options):
    return " ".join(pages(pdf(source, layout, **options)))


def copies(count):
    return "".join(named(f"Cannon {number}") for number in range(count))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_figures_can_be_read_back(layout, run, write):
    write("guns.wpn", "without gatling-rof\n" + CANNON)
    output = write("guns.pdf", "")

    assert run("build", "guns.wpn", "--layout", layout, "-o", output).returncode == 0

    (page,) = pages(output.read_bytes())
    for expected in [*CANNON_FIGURES[layout], "Ship's cannon", "lloyd without gatling-rof"]:
        assert expected in page


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_stay_text(layout):
    printed = text("".join(map(named, AWKWARD_NAMES)), layout)

    assert [name for name in AWKWARD_NAMES if name not in printed] == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_a_terminal_must_escape_is_printed_as_typed(layout):
    assert "Mk::II ##[x]" in text(named("Mk::II ##[x]"), layout)


@pytest.mark.parametrize(("paper", "size"), [("letter", (612, 792)), ("a4", (595, 842))])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_paper(layout, paper, size):
    (page,) = PdfReader(io.BytesIO(pdf(CANNON, layout, paper=paper))).pages

    assert (round(page.mediabox.width), round(page.mediabox.height)) == size


def test_a_sheet_is_a_page_with_its_inputs_and_aids():
    cannon, rifle = pages(pdf(CANNON + RIFLE))

    assert "Bore 140 mm" in cannon
    assert "980 / 3,500" in cannon
    assert "189 189 324 324" in cannon  # 6d×9 averages 21 × 9, and is at most 36 × 9.
    assert "32 shots" in rifle


@pytest.mark.parametrize("metric", [False, True])
def test_every_shipped_design_is_one_legible_card(metric):
    built = designs(*ONE_CARD_EACH)

    document = render_pdf(built, Options("cards", metric=metric))

    assert " ".join(pages(document)).count("Rules: ") == len(built)
    assert min(type_sizes(document)) > 6.49


def test_a_card_leads_with_damage_and_has_only_what_is_for_play():
    printed = text(RIFLE, "cards")

    assert printed.index("7d(2)") < printed.index("RoF") < printed.index("32 shots")
    assert not re.search("VPS|Power|Ldrs|Thrust|calibers|Indirect|fitted|\\$", printed)


def test_house_rules_choose_what_a_card_has():
    rules = "with mine\npatch mine { add gun { for play: cost; for design: malf when tl = 6 } }\n"

    rifle, cannon = text(rules + RIFLE, "cards"), text(rules + CANNON, "cards")

    assert "Cost" in rifle and "Malf" not in rifle
    assert "$19,216" in cannon and "Malf" in cannon


def test_eight_cards_fill_a_page():
    assert [page.count("6d×9") for page in pages(pdf(copies(9), "cards"))] == [8, 1]


def test_a_catalog_has_contents_bookmarks_and_repeated_headers():
    document = pdf(copies(40) + LAUNCHER, "catalog")
    reader, printed = PdfReader(io.BytesIO(document)), pages(document)

    assert [each.title for each in reader.outline[::2]] == ["Guns", "Launchers", "Missiles"]
    last = reader.outline[1][-1]
    number = reader.get_destination_page_number(last) + 1
    assert last.title == "Cannon 39" and number > 1
    assert f"Cannon 39 {number}" in printed[0]
    assert "Cannon 39" in printed[number - 1] and printed[number - 1].endswith(f" {number}")
    assert all("Malf Type Damage" in page for page in printed[:number])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_working_is_an_appendix(layout):
    first, *appendix = pages(pdf(CANNON, layout, working=True))

    assert "weight = 9,408 lb" not in first
    assert "weight = 9,408 lb" in appendix[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_launcher_brings_its_missile(layout):
    launcher, _ = designs(LAUNCHER)

    assert "Exp." in " ".join(pages(render_pdf([launcher], Options(layout))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_family_is_one_table(layout):
    printed = text(FAMILY, layout)

    assert printed.count("2 illegal members left out") == 1
    assert "7 20 mm APDS" in printed and "8 25 mm APDS" in printed


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_designs_make_an_empty_document(layout):
    assert len(pages(render_pdf([], Options(layout)))) == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_is_left_out_of_an_extreme_design(layout):
    printed = text(EXTREMES, layout).replace(" ", "")  # pypdf before 7 takes kerning for spaces.

    expected = [*ROUNDS.split(", "), "12d×2,000,000", *(f"word{n}." for n in range(20))]
    assert [each for each in expected if each.replace(" ", "") not in printed] == []
    assert "W" * 60 in printed


MACHINE_GUN = """rulebook sixth-world
profile "Machine gun" { damage: 5P; modes: SA/BF/FA; shots: 100; pool: 11 }
"""


def test_a_catalog_keeps_a_wide_table_legible():
    sizes = []
    (page,) = PdfReader(io.BytesIO(pdf(MACHINE_GUN, "catalog"))).pages

    page.extract_text(visitor_text=lambda text, *font: sizes.extend([font[-1]] * ("BF" in text)))

    assert min(sizes) > 6


def test_a_card_runs_in_a_column_that_is_mostly_empty():
    assert "Also: BF wide two targets" in text(MACHINE_GUN, "cards")


def test_a_catalog_tells_apart_the_tables_of_one_kind():
    both = designs(CANNON, "without gatling-rof\n" + RIFLE)

    outline = PdfReader(io.BytesIO(render_pdf(both, Options("catalog")))).outline

    assert [each.title for each in outline[::2]] == [
        "Guns (lloyd)",
        "Guns (lloyd without gatling-rof)",
    ]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 30)


def test_batches_of_sheets_are_numbered_and_bookmarked_as_one(small_batches):
    document = pdf(copies(12))

    reader = PdfReader(io.BytesIO(document))
    assert [page.split()[-1] for page in pages(document)] == [str(n + 1) for n in range(12)]
    assert list(map(reader.get_destination_page_number, reader.outline)) == list(range(12))
    assert reader.metadata.title == "Armory"
    assert document == pdf(copies(12))


def test_batches_of_cards_fill_their_pages(small_batches):
    assert [page.count("6d×9") for page in pages(pdf(copies(20), "cards"))] == [8, 8, 4]


def test_a_catalog_in_batches_has_one_list_of_contents(small_batches):
    document = pdf(copies(25) + LAUNCHER, "catalog")

    contents, *body = pages(document)
    assert contents.endswith(" i") and not any("Contents" in page for page in body)
    assert "Guns (continued)" in body[1]
    for name in "Cannon 0", "Cannon 13", "Cannon 24", "2 lb rocket":
        (number,) = re.findall(rf"{name} (\d+)", contents)
        assert f"{name} TL" in body[int(number) - 1]
        assert body[int(number) - 1].endswith(f" {number}")
    assert PdfReader(io.BytesIO(document)).page_labels[:3] == ["i", "1", "2"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_family_in_batches_keeps_each_row_and_note(layout, small_batches):
    family = 'gun "F" { tl: 7; bore: 21 mm..90 mm; technology: rifled; action: breechloader }'

    printed = text(family, layout)

    assert [bore for bore in range(21, 91) if f" {bore} mm " not in printed] == []
    assert printed.count("A family of 70") == printed.count("Indirect fire") == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_working_in_batches_leaves_no_page_blank(layout, small_batches):
    printed = pages(pdf(copies(2), layout, working=True))

    assert sum(page.count(", firing solid") for page in printed) == 2
    assert all("Cannon" in page or " = " in page for page in printed)


def words_by_page(document):
    """The box of each word, trimmed to about the height of its letters."""
    listing = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=document, capture_output=True, check=True
    ).stdout.decode()
    for page in listing.split("<page ")[1:]:
        size = tuple(map(float, re.match(r'width="(.+?)" height="(.+?)"', page).groups()))
        boxes = [(*map(float, box), word) for *box, word in WORD.findall(page)]
        yield (
            size,
            [
                (
                    top + (bottom - top) / 4,
                    bottom - (bottom - top) / 4,
                    left + 0.5,
                    right - 0.5,
                    word,
                )
                for left, top, right, bottom, word in boxes
            ],
        )


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
@pytest.mark.parametrize(("paper", "patches"), [("letter", []), ("a4", ["fourth-edition"])])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_overlaps_or_leaves_its_page_or_card(layout, paper, patches):
    folders = SPECS / "arsenal", SPECS / "other-games"
    everything = designs(EXTREMES, FAMILY, *folders, with_patches=patches)

    document = render_pdf(everything, Options(layout, paper))

    for (width, height), words in words_by_page(document):
        assert words
        words.sort()
        for index, (top, bottom, left, right, word) in enumerate(words):
            assert 36 < left < width - 36 - (right - left) and 30 < top < bottom < height - 20, word
            for other in itertools.takewhile(lambda w, y=bottom: w[0] < y, words[index + 1 :]):
                assert other[2] >= right or other[3] <= left, (word, other[4])
            if layout == "cards":
                x, y = (left - width / 2) % CARD[0], (top - height / 2) % CARD[1]
                assert 4 < x < CARD[0] - 4 - (right - left), word
                assert 4 < y < CARD[1] - 3 - (bottom - top), word


def test_progress_is_told_of_each_batch(small_batches):
    told = []

    pdf(copies(12), progress=lambda *step: told.append(step))

    assert told == [("Typesetting", done, 3) for done in range(4)]
