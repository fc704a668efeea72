"""Dark Heresy, 1st edition. docs/d100.md gives the source and the rulings D1 to D12."""

from __future__ import annotations

from vdesign.games.d100.borrowing import borrow
from vdesign.games.d100.card import card
from vdesign.games.d100.inputs import FIELDS
from vdesign.games.d100.weapon import STATS, D100Weapon
from vdesign.games.game import Game

GAME = Game(
    "d100",
    "Dark Heresy, 1st edition",
    fields=FIELDS,
    stats=STATS,
    selector="class",
    evaluator=D100Weapon,
    borrow=borrow,
    layout=card,
    left_out="the to-hit roll, modifiers for other bands and for fire modes, extra hits from "
    "bursts, jam numbers, what the qualities do, Criticals, Toughness, the improvised weapon's "
    "profile, the availability scale, and prices by craftsmanship",
)
