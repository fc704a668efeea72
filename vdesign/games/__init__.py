"""Weapon profiles of other games: typed as the game prints them, checked, and made into cards.

Each game is a package whose `GAME` is a `Kind`: its inputs, the `weapon` that derives figures from
them, and its `card`. The other modules serve all three.
"""

from __future__ import annotations

from vdesign.games import altwar, d100, sixth_world

# By the name of the rulebook.
GAMES = {game.topic: game for game in (d100.GAME, sixth_world.GAME, altwar.GAME)}
