"""The card of a d100 weapon."""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.tables import Cell, Table
from vdesign.games.d100.notations import DAMAGE_TYPES, HALF_ACTION, SPECIAL, Throw
from vdesign.games.d100.weapon import ESTIMATED_BRACING, POINT_BLANK_BONUS, TRAVERSE, D100Weapon
from vdesign.games.figures import Figures
from vdesign.games.game import Layout
from vdesign.games.notation import exactly, modifier, stretch
from vdesign.games.odds import percent

_MODES = {"single": "Single", "semi": "Semi-auto", "full": "Full auto"}
_BANDS = ("point blank", "short", "medium", "long", "extreme")


def card(weapon: D100Weapon, figures: Figures) -> Layout:
    metres = exactly(figures["range"], "m")
    if isinstance(weapon.range, Throw):
        metres = Cell(f"{weapon.range} ({metres})" if metres.value else weapon.range)
    reload, reload_time = _reload(figures["reload"])
    types = (DAMAGE_TYPES[letter] for letter in weapon.types)
    return Layout(
        columns=[
            ("class", "Class", " or ".join(weapon.class_).capitalize()),
            ("range", "Range", metres),
            ("rof", "RoF", figures["rof"] and figures["rof"].replace("-", "–")),
            (
                "damage",
                "Dam",
                figures["damage"] and _cell(weapon.damage._replace(types=weapon.types)),
            ),
            ("pen", "Pen", weapon.pen if isinstance(weapon.pen, int) else _cell(weapon.pen)),
            ("clip", "Clip", weapon.clip),
            ("reload", "Rld", reload),
            ("special", "Special", ", ".join(map(str, weapon.special))),
            ("weight", "Wt", Cell(weapon.weight, "kg")),
            ("cost", "Cost", weapon.cost),
            ("availability", "Availability", weapon.availability),
        ],
        details=[
            ("craftsmanship", "Craftsmanship", weapon.craftsmanship),
            ("damage_types", "Damage type", " or ".join(types)),
            ("reload", "Reload", reload_time),
            ("bracing", "Bracing", weapon.bracing),
            ("traverse", "Traverse", weapon.bracing and _arc(weapon.bracing)),
            ("sb", "SB", weapon.sb),
        ],
        tables=list(_tables(weapon, figures)),
        remarks=[],
        left_out=("cost", "availability", "own-craftsmanship"),
    )


def _cell(value: object) -> str:
    return str(value).replace(SPECIAL, "Special")


def _reload(actions: float | str | None) -> tuple[str | None, str | None]:
    """As the game's tables print it, and in words."""
    if actions is None or actions == SPECIAL:
        return actions and _cell(actions), None
    if actions == HALF_ACTION:
        return "Half", "a Half Action"
    return (
        ("Full", "a Full Action") if actions == 1 else (f"{actions}Full", f"{actions} Full Rounds")
    )


def _tables(weapon: D100Weapon, figures: Figures) -> Iterator[Table]:
    if figures["range_bands"] or figures["range_bands_by_sb"]:
        yield _ranges(figures["range_bands_by_sb"] or {None: figures["range_bands"]})
    if figures["fire_modes"]:
        yield _fire_modes(figures["fire_modes"])
    yield _to_hit(weapon, figures)
    if figures["damage_rolls"]:
        yield _damage(figures["damage_rolls"])
    if figures["armour_left"]:
        yield _armour(figures["armour_left"], figures["damage_rolls"] or {})
    if weapon.heavy and not weapon.bracing:
        rests = TRAVERSE
        yield Table.of_rows(
            map(str.capitalize, rests), [map(_arc, rests)], "Traverse when braced", play=False
        )


def _ranges(by_sb: Figures) -> Table:
    header = ["SB", *map(str.capitalize, _BANDS), "Out of range"]
    header[1] += f" ({modifier(POINT_BLANK_BONUS)})"
    rows = [
        [
            sb,
            *(stretch(*bands[name]) if name in bands else None for name in _BANDS),
            f"over {exactly(bands['extreme'][1])}",
        ]
        for sb, bands in by_sb.items()
    ]
    return Table.of_rows(header, rows, "Range bands (m)", leads=1)


def _fire_modes(modes: list[Figures]) -> Table:
    rows = [
        [
            _MODES[mode["mode"]],
            *(mode[name] for name in ("rounds", "attacks", "left")),
            "needed" if mode["needs_bracing"] else None,
        ]
        for mode in modes
    ]
    header = ["Mode", "Rounds", "Attacks a clip", "Left over", "Bracing"]
    return Table.of_rows(header, rows, "Fire modes", leads=1, play=False)


def _to_hit(weapon: D100Weapon, figures: Figures) -> Table:
    rows = [
        [use.capitalize(), *map(modifier, modifiers.values())]
        for use, modifiers in figures["to_hit"].items()
    ]
    if weapon.heavy and "unbraced" not in figures["to_hit"]:
        rows.append(["Unbraced", "cannot fire unbraced", None])
    if figures["reliability"]:
        rows.append(["Reliability", *figures["reliability"].values()])
    return Table.of_rows(["Use", "Trained", "Untrained"], rows, "To hit", leads=1)


def _damage(rolls: Figures) -> Table:
    rows = [
        [
            use.capitalize(),
            *(
                f"{exactly(roll[name])}{' + SB' * roll['plus_sb']}"
                for name in ("min", "max", "mean")
            ),
        ]
        for use, roll in rolls.items()
    ]
    return Table.of_rows(["Use", "Min", "Max", "Mean"], rows, "Damage roll", leads=1, play=False)


def _armour(left: Figures, rolls: Figures) -> Table:
    rows = [["Left after Pen", *left.values()]]
    for use, roll in rolls.items():
        if roll["beats_armour"]:
            label = f"Bare roll beats it ({use})" if len(rolls) > 1 else "Bare roll beats it"
            rows.append([label, *map(percent, roll["beats_armour"].values())])
    return Table.of_rows(["Armour Points", *left], rows, "Against armour", leads=1, play=False)


def _arc(rest: str) -> str:
    degrees = TRAVERSE[rest]
    if degrees is None:
        return "none given"
    return f"{degrees}° (estimate)" if rest == ESTIMATED_BRACING else f"{degrees}°"
