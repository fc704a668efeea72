"""Weapon profiles of other games: typed as the game prints them, checked, and made into cards.

A game is an `Evaluator`, which declares its inputs and derives its figures, and a layout in
`cards`. `Game` makes a `Kind` of the two.
"""

from __future__ import annotations

from vdesign.games import cards
from vdesign.games.altwar import AltWarWeapon
from vdesign.games.d100 import D100Weapon
from vdesign.games.game import Game
from vdesign.games.sixth_world import SixthWorldWeapon

GAMES = {
    game.topic: game
    for game in (
        Game("d100", D100Weapon, cards.d100),
        Game("sixth-world", SixthWorldWeapon, cards.sixth_world),
        Game("altwar", AltWarWeapon, cards.altwar),
    )
}
