"""Frank Trollman's alt.War. docs/altwar.md gives the source and the rulings A1 to A9."""

from __future__ import annotations

from vdesign.games.altwar.card import card
from vdesign.games.altwar.inputs import FIELDS, borrow
from vdesign.games.altwar.weapon import STATS, AltWarWeapon
from vdesign.games.game import Game

GAME = Game(
    "altwar",
    "alt.War, a rewrite of Shadowrun 4 combat: special weapons",
    fields=FIELDS,
    stats=STATS,
    selector="attack",
    evaluator=AltWarWeapon,
    borrow=borrow,
    layout=card,
    left_out="sniper rifle ranges, the effects of fire modes, cover and visibility modifiers, what "
    "AP, Hardened and Normal damage do, the damage-to-boxes table and the wound track, and the "
    "delay numbers of real hazards",
)
