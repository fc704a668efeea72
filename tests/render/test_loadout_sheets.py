"""A loadout in each format, and under the commands that guard and tidy a catalog."""

import csv
import io

import pytest
from support import SPECS

import vdesign

VEHICLES = SPECS / "vehicles"
TRUCK = """gun "DShK" {
  tl: 6
  bore: 12.7 mm
  technology: rifled
  action: heavy automatic
  ammo: solid, AP, HP
}

loadout "Truck" {
  tl: 7
  weapon "DShK" { location: bed; mounting: universal; load: 30 solid, 12 AP }
}
"""


def printed(*inputs, **options):
    data, result = vdesign.export(*inputs, **options)
    assert result.ok
    return data.decode("utf-8-sig")


@pytest.mark.parametrize("format_", ["text", "md", "html"])
def test_a_sheet_has_the_paragraph_the_rounds_carried_the_items_and_the_locations(format_):
    text = printed(VEHICLES, format=format_, only=["Main battle tank"])

    for part in ("Weaponry: 120mm tank gun (turret;", "6d×36(2)", "Items", "By location", "2,582"):
        assert part in text
    assert "APFSDSDU" not in text  # The gun fires it, but the tank carries none.


@pytest.mark.parametrize("layout", ["sheet", "cards"])
def test_a_page_has_a_box_for_each_round(layout):
    page = printed(TRUCK, format="html", layout=layout, only=["Truck"])

    assert "DShK (bed): 12 AP" in page
    assert page.count('type="checkbox"') == 30 + 12


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["sheet", "cards", "catalog"])
def test_a_pdf_has_the_paragraph(layout):
    pypdf = pytest.importorskip("pypdf")
    data, _ = vdesign.export(TRUCK, format="pdf", layout=layout, only=["Truck"])
    pages = pypdf.PdfReader(io.BytesIO(data)).pages

    assert "Weaponry: DShK (bed;" in " ".join(" ".join(p.extract_text().split()) for p in pages)


@pytest.mark.parametrize(
    ("rules", "cost"),
    [("", 207_825.45), ("with tax\npatch tax { add loadout.cost.tax: x 2 }\n", 415_650.90)],
)
def test_the_columns_of_a_csv_sum_to_the_totals(rules, cost):
    vehicles = (VEHICLES / "vehicles.wpn").as_posix()
    source = f'import "{vehicles}"\n{rules}loadout "Tank" like "Main battle tank" {{}}'
    rows = list(csv.DictReader(io.StringIO(printed(source, format="csv"))))

    def total(heading):
        return sum(float(row[heading] or 0) for row in rows)

    assert total("Cost ($)") == pytest.approx(cost, abs=0.01)
    assert total("Loaded (lb)") == pytest.approx(10_684.20, abs=0.01)


def test_a_loadout_of_a_secret_design_is_secret():
    assert vdesign.build(TRUCK.replace("tl: 6", "tl: 6; gm_only: yes")).designs == []


def test_an_entry_is_printed_under_its_designs_own_name():
    assert "dshk" not in printed(TRUCK.replace('weapon "DShK"', 'weapon "dshk"'), format="text")


def test_fmt_spells_an_entry_and_leaves_it_on_its_line(run):
    untidy = TRUCK.replace("weapon ", "WEAPON  ").replace(
        "; mounting: universal", ";Mounting:UNIVERSAL"
    )

    assert run("fmt", "-", stdin=untidy).stdout == TRUCK


@pytest.mark.parametrize("change", [("bed", "roof"), ("12 AP", "12 HP"), ("universal", "door")])
def test_the_lock_holds_the_entries(run, write, change):
    write("truck.wpn", TRUCK)
    run("lock", ".")
    write("truck.wpn", TRUCK.replace(*change))
    done = run("check", ".")

    assert done.returncode == 1
    assert '"Truck" has drifted' in done.stdout + done.stderr
