"""A sheet as people save it gives the same designs as a clean one."""

import csv
import io
import random
import zipfile
from datetime import date

import pytest

import vdesign
from vdesign import import_designs

HEADER = ["Name", "TL", "Bore (mm)", "Technology", "Action", "Ammo", "Carried", "Maker"]
ROWS = [
    HEADER,
    ["Épée rifle", 7, 7.62, "rifled", "bolt action", "solid", 1200, "Müller & Söhne"],
    ["", "", "", "", "", "AP", "", ""],
    ["Field gun", 6, 76.2, "rifled", "breechloader", "HE", 40, ""],
]
EXPECTED = """rulebook lloyd

gun "Épée rifle" {
  description: "Maker: Müller & Söhne"
  tl: 7
  bore: 7.62 mm
  technology: rifled
  action: manual repeater
  ammo: solid, AP
  carried: 1200
}

gun "Field gun" {
  tl: 6
  bore: 76.2 mm
  technology: rifled
  action: breechloader
  ammo: HE
  carried: 40
}
"""


def delimited(rows, delimiter=",", encoding="utf-8"):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue().encode(encoding)


def replaced(changes):
    return [[changes.get(cell, cell) for cell in row] for row in ROWS]


def markdown(rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join(["# Guns", "", lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]).encode()


def xlsx(*sheets):
    from openpyxl import Workbook

    book, output = Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def ods(rows):
    from odf import opendocument, table, text

    book, sheet, output = (
        opendocument.OpenDocumentSpreadsheet(),
        table.Table(name="A"),
        io.BytesIO(),
    )
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for cell in row:
            kind = (
                {"valuetype": "string"}
                if isinstance(cell, str)
                else {"valuetype": "float", "value": cell}
            )
            line.addElement(element := table.TableCell(**kind))
            element.addElement(text.P(text=str(cell)))
    book.spreadsheet.addElement(sheet)
    book.write(output)
    return output.getvalue()


SAVED = {
    "clean.csv": lambda: delimited(ROWS),
    "tabs.tsv": lambda: delimited(ROWS, "\t"),
    "unicode.txt": lambda: delimited(ROWS, "\t", "utf-16"),
    "windows.csv": lambda: delimited(ROWS, encoding="cp1252"),
    "title.csv": lambda: delimited([["Our guns, 2nd draft"], [], *ROWS[:3], [""] * 8, ROWS[3]]),
    "german.csv": lambda: delimited(replaced({7.62: "7,62", 76.2: "76,2"}), ";"),
    "in-cells.csv": lambda: delimited(
        replaced({"Bore (mm)": "Caliber", 7.62: "7.62mm", 76.2: "76.2 mm"})
    ),
    "unit-row.csv": lambda: delimited(
        [replaced({"Bore (mm)": "Bore"})[0], ["", "", "(mm)"], *ROWS[1:]]
    ),
    "header-twice.csv": lambda: delimited([*ROWS[:3], HEADER, ROWS[3]]),
    "with-round.csv": lambda: delimited([*ROWS[:2], ["w/ AP", 7], ROWS[3]]),
    "indented.csv": lambda: delimited([["", *row] for row in ROWS]),
    "on-its-side.csv": lambda: delimited(zip(*ROWS, strict=True)),
    "table.md": lambda: markdown(ROWS),
    "aligned.txt": lambda: "\n".join("".join(f"{c:<16}" for c in row) for row in ROWS).encode(),
    "book.xlsx": lambda: xlsx([["Our guns"], [], *ROWS], []),
    "book.ods": lambda: ods(ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_is_saved(name):
    imported = import_designs((name, SAVED[name]()))

    assert (imported.text, imported.diagnostics) == (EXPECTED, [])


def test_a_tables_decimal_mark_settles_its_ambiguous_figures():
    rows = replaced({7.62: "7,620", 76.2: "76,2", 1200: "1.200"})

    rifle, _ = import_designs(("a.csv", delimited(rows, ";"))).designs

    assert (rifle.inputs["bore"], rifle.inputs["carried"]) == (7.62, 1200)


def test_a_figure_that_nothing_settles_is_refused():
    imported = import_designs(("a.csv", delimited(replaced({7.62: "7,620", 76.2: 76}), ";")))

    assert [each.name for each in imported.designs] == ["Field gun"]
    assert "ambiguous" in imported.diagnostics[0].message


def test_a_rate_of_fire_that_a_spreadsheet_made_a_date():
    rows = [[*HEADER[:5], "RoF"], ["Gun", 7, 120, "rifled", "breechloader", date(2026, 1, 6)]]

    assert "expect rof = 1/6" in import_designs(("a.xlsx", xlsx(rows))).text


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_bad_row_is_an_error_at_its_cell_and_hides_no_other(name):
    rows = replaced({"breechloader": "trebuchet"})
    data = xlsx(rows) if name == "a.xlsx" else delimited(rows)

    imported = import_designs((name, data), kind="gun")

    (error,) = imported.diagnostics
    assert (error.file, error.line, error.span.text) == (name, 4, "trebuchet")
    assert "column Action" in error.message
    assert [each.name for each in imported.designs] == ["Épée rifle"]


def test_a_row_with_too_many_cells_is_refused():
    data = b"Name,TL,Bore,Technology,Action,Carried\nA,7,9 mm,rifled,revolver,1,200\n"

    assert [each.code for each in import_designs(("a.csv", data)).diagnostics] == ["ragged-row"]


HOSTILE = [
    '" } gun "Evil" { tl: 7',
    "9 mm; barrel: long",
    "9 mm # comment",
    "9 mm\n  barrel: long",
    "9 mm or 10 mm",
    "5..9",
    "any",
    "1 +- 1000",
    "1 for AP",
    "a\\",
    "“}”",
    'import "x.wpn"',
]


@pytest.mark.parametrize(
    "column",
    ["Name", "Maker", "Tags", "GM notes", "Barrel", "Options", "Filler", "Carried", "Type"],
)
@pytest.mark.slow
def test_a_cell_never_becomes_syntax(column):
    plain = {
        "Name": "A",
        "TL": 7,
        "Bore": "40 mm",
        "Tech": "rifled",
        "Action": "revolver",
        "Ammo": "CHEM",
    }
    rows = [plain | {"Name": f"A{number}", column: cell} for number, cell in enumerate(HOSTILE)]
    if column == "Type":
        rows = rows[:2]  # Each is a figure to search for.

    imported = import_designs(
        ("a.csv", delimited([rows[0], *(r.values() for r in rows)])), kind="gun"
    )

    built = vdesign.build(
        imported.text or 'gun "None" { tl: 7; bore: 9 mm; tech: rifled; action: revolver }'
    )
    assert built.diagnostics == []
    assert all(not each.membership for each in built.designs)
    assert column == "Name" or all(each.inputs["barrel"] == "medium" for each in built.designs)
    if column in ("Name", "Maker", "Tags", "GM notes", "Filler", "Type"):
        assert len(built.designs) == len(rows)
    else:
        assert not imported.designs


def test_a_game_masters_columns_stay_secret():
    rows = [[*ROWS[0][:5], "GM notes", "GM only"], [*ROWS[1][:5], "It jams.", "yes"]]

    text = import_designs(("a.csv", delimited(rows))).text

    assert 'gm_notes: "It jams."' in text
    assert "gm_only: yes" in text
    assert "description" not in text


def far_cell():
    from openpyxl import Workbook

    book, output = Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "Name", 1
    book.save(output)
    return output.getvalue()


def inflated():
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 70 * 2**20)
    return output.getvalue()


def repeated():
    output, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(ods(ROWS)))
    with zipfile.ZipFile(output, "w") as archive:
        for name in source.namelist():
            data = source.read(name).replace(
                b"<table:table-row>", b'<table:table-row table:number-rows-repeated="200000">'
            )
            archive.writestr(
                name,
                data.replace(
                    b"<table:table-cell ", b'<table:table-cell table:number-columns-repeated="50" '
                ),
            )
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "code"),
    [
        ("a.csv", lambda: b"", "empty-file"),
        ("a.txt", lambda: b"\n \n", "empty-file"),
        ("a.md", lambda: b"# Guns\n", "empty-file"),
        ("a.csv", lambda: delimited([HEADER]), "empty-file"),
        ("a.csv", lambda: b"1,2\n3,4\n", "no-header"),
        ("a.csv", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "unreadable"),
        ("a.xlsx", lambda: b"Name,TL\n", "unreadable"),
        ("a.xlsx", lambda: xlsx(ROWS)[:900], "unreadable"),
        ("a.xlsx", far_cell, "limit"),
        ("a.xlsx", inflated, "limit"),
        ("a.ods", repeated, "limit"),
        ("a.csv", lambda: b"Name,TL\n" + b"A,7\n" * 30_000, "limit"),
        ("a.md", lambda: b"|Name|TL|\n|-|-|\n" + b"|A|7|\n" * 100_000, "limit"),
        ("a.csv", lambda: b"Name,TL\n" + b"x" * 200_000, "limit"),
        ("a.csv", lambda: b"x" * 17 * 2**20, "limit"),
    ],
)
def test_what_is_no_table_is_refused(name, make, code):
    imported = import_designs((name, make()))

    assert [(each.code, each.file) for each in imported.diagnostics] == [(code, name)]
    assert imported.text == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["clean.csv", "german.csv", "table.md", "aligned.txt", "book.xlsx"]
)
def test_a_damaged_document_gives_diagnostics_or_sound_designs(name):
    chance, sound = random.Random(name), SAVED[name]()
    scraps = [
        b"",
        b"\n",
        b",",
        b";",
        b"|",
        b'"',
        b"-",
        b"0",
        b"  ",
        b"#",
        b"*",
        b"Name",
        b"/",
        b"\\",
    ]
    for _ in range(15):
        data = sound
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data = data[:at] + chance.choice(scraps) + data[at + chance.choice([0, 1, 9]) :]

        imported = import_designs((name, data), kind="gun")

        assert imported.designs or not imported.ok, data
        assert not imported.text or vdesign.build(imported.text).ok, data


def alone(text, column=0):
    return [text if place == column else "" for place in range(len(HEADER))]


@pytest.mark.parametrize(
    "aside",
    [
        alone("Field guns"),
        alone("--- PLASMA ---"),
        alone("Plasma"),
        alone("76mm cannons"),
        alone("Artillery", column=3),
        alone("* with a 9 lb tripod"),
        alone(1200, column=6),
        ["Total for rifles", "", "", "", "", "", 1200, ""],
    ],
)
def test_a_subheading_note_or_sum_is_left_out_with_a_warning(aside):
    imported = import_designs(("guns.csv", delimited([*ROWS[:3], aside, ROWS[3]])))

    assert imported.ok and imported.text == EXPECTED
    assert [(each.code, each.span.line) for each in imported.diagnostics] == [
        ("import-left-out", 4)
    ]


@pytest.mark.parametrize("label", ["Total", "TOTALS:", "Sub-total", "Grand total"])
def test_a_total_row_makes_no_difference(label):
    total = [label, "", "", "", "2 guns", "", 1240, ""]

    imported = import_designs(("guns.xlsx", xlsx([*ROWS, total])))

    assert (imported.text, imported.diagnostics) == (EXPECTED, [])


def test_a_sum_with_no_name_is_no_round_of_the_gun_above():
    table = "Name,TL,Bore,Action,Wt.\nA,7,20 mm,light automatic,50\n,,,,170\n"

    (design,) = import_designs(table, kind="gun").designs

    assert design.rounds == ["solid"]


def test_rows_that_only_look_like_asides_are_kept():
    table = (
        "Name,TL,Bore,Action\nTotal Eclipse,7,9 mm,revolver\nw/ AP,,,\n"
        "20mm electric gatling,,,\nTotal,7,9 mm,revolver\n"
    )

    imported = import_designs(table, kind="gun", tl=8)

    assert [each.name for each in imported.designs] == [
        "Total Eclipse",
        "20mm electric gatling",
        "Total",
    ]
    assert "AP" in imported.designs[0].rounds and not imported.diagnostics


def test_a_subheading_gives_the_tl_where_no_column_does():
    table = "Name,Bore,Action\nTL5,,\nA,9 mm,revolver\nPistols (TL7),,\nB,9 mm,revolver\n"

    designs = import_designs(table, kind="gun", tl=9).designs

    assert [each.inputs["tl"] for each in designs] == [5, 7]


def test_a_list_of_real_guns():
    table = (
        "Name,TL,Type,Caliber,Action,Ammo\n"
        "Colt,6,pistol,.45,semi-automatic,ball\nKwK 36,6,tank gun,88 mm L/56,breechloader,APCBC\n"
    )

    imported = import_designs(table)

    colt, kwk = (each.inputs for each in imported.designs)
    assert (colt["bore"], colt["grip"], kwk["bore"], kwk["barrel"]) == (
        11.43,
        "pistol",
        88,
        "medium",
    )
    assert not imported.diagnostics and "# from the" not in imported.text


def test_a_bad_cell_gets_one_error():
    imported = import_designs("Name,TL,Bore,Action\nA,7,wide,revolver\n", kind="gun")

    assert [each.code for each in imported.diagnostics] == ["bad-value"]


def test_a_name_before_a_colon_counts_and_a_line_that_ends_in_one_does_not():
    imported = import_designs("Tank guns:\n8.8 cm KwK 36: rifled breechloader, L/56", tl=6)

    assert imported.ok and [each.inputs["bore"] for each in imported.designs] == [88]
