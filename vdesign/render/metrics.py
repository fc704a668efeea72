"""How a column is aligned, and about how wide it is in the documents' typeface."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from vdesign.base.tables import Column
from vdesign.runtime.values import pieces
from vdesign.sheet.columns import has_dice

PADDING = 0.8  # of a cell, in ems
BOLD = 1.08
_WIDEST_CELL = 22  # Longer ones wrap.
_SHORT = 7


class Extent(NamedTuple):
    width: float  # in ems
    right: bool  # whether it is aligned to the right


class _Widths(dict[str, float]):
    def __missing__(self, character: str) -> float:
        return 1 if character > "\u2e7f" else 0.7


# The greater of each character's widths in Libertinus Serif and in Times, to the nearest 0.05.
_WIDTHS = _Widths(
    (character, width)
    for width, characters in {
        0.25: "'|,. \xa0·",
        0.3: ":;\\ijl",
        0.35: "!()-/I[]ft•",
        0.4: '"J`rs',
        0.45: "?acez",
        0.5: "#$*0123456789_bdgkoqvx{}–†",
        0.55: "FPS^hnpuy~",
        0.6: "+<=>ELTZ×",
        0.75: "ADGHKNOQUVXYw",
        0.85: "&m%",
        1: "M@W—",
    }.items()
    for character in characters
)


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """About how wide some text is, and seldom less."""
    return sum(map(_WIDTHS.__getitem__, text))


def has_figures(column: Column) -> bool:
    """Whether it has numbers, or only values that line up as numbers do, such as rates of fire."""
    starts = (next(pieces(cell.value), "") for cell in column.cells)
    return column.is_numeric or str not in map(type, starts)


def extent(column: Column) -> Extent:
    """A heading may wrap between its words."""
    cells = max(map(ems, column.texts), default=0) * (BOLD if column.lead else 1)
    cells, heading = min(_WIDEST_CELL, cells), _heading(column.label, column.unit)
    # Short text among numbers, such as a RoF, would otherwise run into its neighbour.
    is_short = cells < _SHORT and not column.lead
    right = column.is_numeric or (is_short and has_figures(column) and not has_dice(column))
    return Extent(round(max(cells, heading) + PADDING, 2), right)


@lru_cache(maxsize=512)
def _heading(label: str, unit: str) -> float:
    return max(map(ems, (*label.split(" "), unit))) * BOLD
