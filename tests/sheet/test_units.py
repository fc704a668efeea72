"""Every figure of every shipped design has the right unit, in each edition, metric or not."""

import re
from functools import cache

import pytest
from printed import designs
from support import SPECS

from vdesign.render.formats import Options
from vdesign.render.text import render_text
from vdesign.runtime.values import Quantity, pieces
from vdesign.sheet.family import inputs_of
from vdesign.sheet.sheet import sheet_of

# By the international definitions of the yard, the pound and standard gravity.
POUND_FORCE = 0.45359237 * 9.80665
METRIC = {
    ("lb", "a weight"): ("kg", 0.45359237),
    ("lb", "a force"): ("N", POUND_FORCE),
    "lb·s": ("N·s", POUND_FORCE),
    "yd": ("m", 0.9144),
    "yd/s": ("m/s", 0.9144),
    "cf": ("l", 28.316846592),
    "gal": ("l", 3.785411784),
    "gal/s": ("l/s", 3.785411784),
}
IMPERIAL = re.compile(
    r"[\d(] ?(?:lb|yd|cf|gal|mph|in\b(?![ ,])|yards?|miles?|gallons?)\b|Gallons|square mile|weight/"
)
EDITIONS = [(), ("fourth-edition",)]

pytestmark = pytest.mark.slow


@cache
def shipped(patches):
    folders = (SPECS / name for name in ("armory", "arsenal", "published", "vehicles"))
    return designs(*folders, with_patches=patches)


def numbers(value):
    if isinstance(value, int | float):
        return [value]
    return [each.number for each in pieces(value) if isinstance(each, Quantity)]


@pytest.mark.parametrize("metric", [False, True])
@pytest.mark.parametrize("patches", EDITIONS)
def test_each_figure_is_in_its_stats_unit(patches, metric):
    checked, without_unit = 0, set()
    for weapon in shipped(patches):
        program = weapon.program
        for column in sheet_of(weapon, metric).figures:
            form = program.stats[program.places[column.stat]].form
            unit, factor = form.unit, 1
            if metric and unit:
                by_dimension = METRIC.get((unit, form.measure.dimension), (unit, 1))
                unit, factor = METRIC.get(unit, by_dimension)
            for cell, outcome in zip(column.cells, weapon.outcomes, strict=True):
                if cell.value is None or not unit:
                    assert not cell.unit
                elif cell.unit:
                    shown = outcome.shown[program.shown_places[column.stat]]
                    expected = [number * factor for number in numbers(shown)]
                    assert (cell.unit, numbers(cell.value)) == (unit, pytest.approx(expected))
                    assert unit in str(cell)
                    checked += 1
                else:
                    without_unit.add(re.sub(r"[\d.]+", "N", cell.digits))

    assert checked > 1_000
    assert without_unit <= {"Ng"}  # A space missile's Spd is an acceleration, and says so.


@pytest.mark.parametrize("patches", EDITIONS)
def test_a_metric_sheet_has_no_other_units_but_in_its_authors_words(patches):
    found = set()
    every = shipped(patches)
    for weapon in every:
        inputs = (f"{each.label} {each.cells[0]}" for each in inputs_of(sheet_of(weapon, True)))
        text = " ".join([*render_text([weapon], Options(metric=True)).split(), *inputs])
        for other in every:
            for words in filter(None, (other.description, other.name)):
                text = text.replace(words, "")
        found |= {text[max(0, at.start() - 30) : at.end() + 20] for at in IMPERIAL.finditer(text)}

    assert found == set()


def test_a_bore_prints_as_its_author_wrote_it():
    source = 'gun "A" { tl: 7; bore: 12 gauge; technology: smoothbore; action: breechloader }'
    (shotgun,) = designs(source)
    bore = next(each for each in inputs_of(sheet_of(shotgun)) if each.stat == "bore")

    assert "TL7 12 gauge smoothbore" in render_text([shotgun])
    assert str(bore.cells[0]) == "12 gauge"
