"""Designs for the tests of sheets and exports, and ways to read the results back."""

import io
import json

from pypdf import PdfReader
from support import SPECS

import vdesign

LAYOUTS = ["sheet", "cards", "catalog"]
ONE_CARD_EACH = [SPECS / name for name in ("armory", "arsenal", "other-games")]

# Two worked examples of the gun rules: a ship's cannon and a revolver.
CANNON = """gun "Ship's cannon" {
  tags: naval, Black Powder
  tl: 4; bore: 140 mm; technology: smoothbore; barrel: short; action: muzzleloader
}
"""
_FOR_PLAY = ["6d×9", "980", "3,500", "1/70", "9,408"]
_ALL = [*_FOR_PLAY, "$19,216", "32.9", "$6.59", "* Estimate"]
CANNON_FIGURES = {"cards": _FOR_PLAY, "sheet": _ALL, "catalog": _ALL}
SHOTGUN = """gun "Shotgun" {
  tags: infantry
  tl: 7; bore: 18.5 mm; technology: smoothbore; barrel: short; action: manual repeater
  power: low; ammo: shotshell
}
"""
RIFLE = """gun "Rifle" {
  tl: 6; bore: 7.62 mm; technology: rifled; barrel: long; action: heavy automatic
  grip: stock; shots: 32; ammo: solid, AP, HP
}
"""
FAMILY = """gun "Light cannon" {
  tl: 7..8; bore: 15 mm..25 mm by 5 mm; technology: rifled; action: heavy automatic; ammo: APDS
}
"""
WIDE_FAMILY = """gun "Wide" {
  tl: 7..8; bore: 20 mm or 25 mm; technology: rifled; barrel: long or extremely long
  action: heavy automatic or electric gatling
}
"""
LAUNCHER = """launcher "Pod" { tl: 7; action: muzzleloader; tubes: 19; missile: "2 lb rocket" }
missile "2 lb rocket" { tl: 7; diameter: 70 mm; warhead: HE; speed: 600 yd/s; motor_weight: 10 lb }
"""

AWKWARD_NAMES = [
    "<script>",
    '#read("x")',
    "=1+1",
    "a|b",
    "{{7*7}}",
    "Пушка Größe",
    "*a* _b_ `c` $d$ [e](f) &amp; \\g",
    "</style><img src=x>",
    "1. @ref -- it's // ~",
]

_NOTES = "\n".join(
    f'  note remark{n}: "Remark {n} goes on for long enough to need a second line on a card, '
    f'and then ends with word{n}." when bore > 200 mm'
    for n in range(20)
)
ROUNDS = "solid, APFSDSDU, HE, HEAT, APEX, SAPHE, ICM, CHEM, nuclear, SATNUC, starshell, beehive"
LONG_NAME = "Experimental twin-recoil siege howitzer Mark XIV Пушка Größe"
EXTREMES = f"""with wordy
patch wordy {{ add gun {{
{_NOTES}
}} }}
gun "{LONG_NAME}" {{
  tl: 10; bore: 203 mm; technology: rifled; action: slow autoloader; yield: 1 kT; ammo: {ROUNDS}
}}
gun "{"W" * 60}" {{
  description: "{"M" * 150} {"and on " * 300}"
  tl: 7; bore: 9 mm; technology: rifled; action: light automatic; grip: pistol; shots: 999
}}
"""


def named(name):
    return CANNON.replace('"Ship\'s cannon"', json.dumps(name, ensure_ascii=False))


def designs(*inputs, **choice):
    result = vdesign.build(*inputs, **choice)
    assert result.ok, [each.message for each in result.diagnostics]
    return result.designs


def pages(pdf):
    """Each page's text, with every run of spaces as one."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def type_sizes(pdf):
    """The size on paper, in points, of all the type in a document."""
    sizes = set()

    def note(text, matrix, text_matrix, _font, size):
        if text.strip():
            sizes.add(abs(size * matrix[0] * text_matrix[0]))

    for page in PdfReader(io.BytesIO(pdf)).pages:
        page.extract_text(visitor_text=note)
    return sizes
