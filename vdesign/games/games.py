"""The games whose designs are profiles, by the name of their rulebook."""

from __future__ import annotations

from vdesign.games import altwar, d100, sixth_world

GAMES = {game.topic: game for game in (d100.GAME, sixth_world.GAME, altwar.GAME)}
