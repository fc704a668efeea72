"""Weapon profiles of other games: typed as the game prints them, checked, and made into cards.

Each game is a package whose `GAME` is a `Kind`: its inputs, the `weapon` that derives figures from
them, and its `card`. `games` lists them, and the other modules serve all three.
"""
