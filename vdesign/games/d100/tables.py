"""The numbers and notes of the d100 document."""

from __future__ import annotations

POINT_BLANK = 3  # metres
POINT_BLANK_BONUS = 30
UNTRAINED = -20
SAMPLE_ARMOUR = (2, 4, 6, 8, 10)
SAMPLE_SB = (2, 3, 4, 5, 6)

MELEE_CRAFTSMANSHIP = {"poor": -10, "common": 0, "good": 5, "best": 10}
BEST_MELEE_DAMAGE = 1

# Each ranged class's uses, with a trained user's modifier.
TO_HIT = {
    "thrown": {"thrown": 0},
    "pistol": {"one hand": 0, "close combat": 0},
    "basic": {"two hands": 0, "one hand": -20},
    "heavy": {"braced": 0, "unbraced": -30},
}

# Craftsmanship, then lack of training, each move a weapon a step along this ladder (D3).
RELIABILITY = ("jams on any miss", "unreliable", "normal", "reliable")
NEVER_JAMS = "never jams"

# In degrees. The document names the sandbag beside the sill, and gives it no figure.
TRAVERSE = {
    "ground": 45,
    "sill": 45,
    "rubble": 45,
    "sandbag": 45,
    "bipod": 90,
    "tripod": 180,
    "pintle": 360,
    "shoulder": None,
}
ESTIMATED_BRACING = "sandbag"

NOTES = {
    "improvised": "Not for close combat; if used there, it counts as an improvised weapon.",
    "pistol-close-combat": "Fired one-handed. Usable in close combat, where range and targeting "
    "gear give neither bonus nor penalty.",
    "pistol-scatter": "In close combat it counts as point blank, without the +30.",
    "heavy": "Always two hands. Unbraced: −30, and no semi-auto or full auto.",
    "bracing": "Bracing takes a Half Action; moving loses it; turning within the traverse does "
    "not.",
    "choose-mode": "Choose the mode before attacking.",
    "pen": "Pen reduces armour and cover, never fields.",
    "flame-untrained": "If the user is untrained, targets get +30 on the Agility Test to avoid "
    "the hit.",
    "best-ranged": "A jam or overheat result is just a miss.",
    "own-craftsmanship": "A weapon's own description may add craftsmanship rules (put them in "
    "`notes`).",
}
