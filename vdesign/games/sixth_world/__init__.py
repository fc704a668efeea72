"""House rules for Shadowrun 6. docs/sixth-world.md gives the source and the rulings S1 to S11."""

from __future__ import annotations

from vdesign.games.game import Game
from vdesign.games.sixth_world.card import card
from vdesign.games.sixth_world.inputs import FIELDS, borrow
from vdesign.games.sixth_world.weapon import STATS, SixthWorldWeapon

GAME = Game(
    "sixth-world",
    "House rules for Shadowrun, 6th edition",
    fields=FIELDS,
    stats=STATS,
    selector="attack",
    evaluator=SixthWorldWeapon,
    borrow=borrow,
    layout=card,
    left_out="the scatter table and diagram, the distance that a hit saves, Attack Ratings, what "
    "the Wild Die and Avoid Incoming do, how attack and defence rolls are compared, and the damage "
    "resistance roll",
)
