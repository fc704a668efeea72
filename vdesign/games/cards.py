"""What the card of each game prints. Every figure comes from the game's evaluator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from vdesign.base.figures import fixed
from vdesign.base.tables import Cell, Column, Numeral, Table
from vdesign.games.altwar import BANDS, BLAST_DICE, DOT_IN_FULL, FASTEST_INTERVAL, AltWarWeapon
from vdesign.games.d100 import ESTIMATED_BRACING, POINT_BLANK_BONUS, TRAVERSE, D100Weapon
from vdesign.games.d100_notation import DAMAGE_TYPES, HALF_ACTION, SPECIAL, Throw
from vdesign.games.evaluator import Figures
from vdesign.games.notation import FireMode, slashed
from vdesign.games.odds import percent
from vdesign.games.sixth_world import RANGE_BANDS, SUPPRESSIVE, SixthWorldWeapon

_MODES = {"single": "Single", "semi": "Semi-auto", "full": "Full auto"}
_BANDS = ("point blank", "short", "medium", "long", "extreme")
_AIRS = {"clear": "Clear", "light": "Light fog", "heavy": "Heavy fog"}
_ABOUT_FOG = "Fog stands for fog, rain, mist, smoke or anything else that obscures light."
_ABOUT_SOAK = "Soak dice: the target's own + armor + Coverage (up to the armor) + cover modifier."
_ABOUT_HITS = (
    "The odds take a hit to be a 5 or 6 on a d6, and ignore Edge, glitches and the Wild Die."
)


class Layout(NamedTuple):
    """A game's part of a card. A figure is a stat, a label and a value, which may be empty."""

    columns: list[tuple[str, str, object]]
    details: list[tuple[str, str, object]]
    tables: list[Table]
    remarks: list[str]  # on how to read the tables
    # Stats and reminders that a card does without: prices, and the game's general rules.
    left_out: Sequence[str] = ()


def d100(weapon: D100Weapon, figures: Figures) -> Layout:
    damage = weapon.damage._replace(types=weapon.types)
    if damage.roll == SPECIAL:
        damage = damage._replace(roll="Special")
    metres = exactly(figures["range"], "m")
    if isinstance(weapon.range, Throw):
        metres = Cell(f"{weapon.range} ({metres})" if metres.value else weapon.range)
    reload, reload_time = _reload(figures["reload"])
    types = (DAMAGE_TYPES[letter] for letter in weapon.types)
    return Layout(
        columns=[
            ("class", "Class", " or ".join(weapon.class_).capitalize()),
            ("range", "Range", metres),
            ("rof", "RoF", weapon.rof and weapon.rof.text("–")),
            ("damage", "Dam", damage.roll and damage),
            ("pen", "Pen", "Special" if weapon.pen == SPECIAL else weapon.pen),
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
        tables=list(_d100_tables(weapon, figures)),
        remarks=[],
        left_out=("cost", "availability", "own-craftsmanship"),
    )


def _reload(actions: float | str | None) -> tuple[str | None, str | None]:
    """As the game's tables print it, and in words."""
    if actions is None or actions == SPECIAL:
        return actions and "Special", None
    if actions == HALF_ACTION:
        return "Half", "a Half Action"
    return (
        ("Full", "a Full Action") if actions == 1 else (f"{actions}Full", f"{actions} Full Rounds")
    )


def _d100_tables(weapon: D100Weapon, figures: Figures) -> Iterator[Table]:
    if figures["range_bands"] or figures["range_bands_by_sb"]:
        yield _ranges(figures["range_bands_by_sb"] or {None: figures["range_bands"]})
    if figures["fire_modes"]:
        yield _d100_modes(figures["fire_modes"])
    yield _to_hit(weapon, figures)
    if figures["damage_rolls"]:
        yield _damage(figures["damage_rolls"])
    if figures["armour_left"]:
        yield _armour(figures["armour_left"], figures["damage_rolls"] or {})
    if weapon.heavy and not weapon.bracing:
        rests, arcs = map(str.capitalize, TRAVERSE), map(_arc, TRAVERSE)
        yield Table.of_rows(rests, [arcs], "Traverse when braced", play=False)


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


def _d100_modes(modes: list[Figures]) -> Table:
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
                Numeral(f"{exactly(roll[name])}{' + SB' * roll['plus_sb']}")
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
    return Numeral(f"{degrees}° (estimate)" if rest == ESTIMATED_BRACING else f"{degrees}°")


def sixth_world(weapon: SixthWorldWeapon, figures: Figures) -> Layout:
    ratings = weapon.attack_ratings
    return Layout(
        columns=[
            ("attack", "Attack", weapon.attack.capitalize()),
            ("damage", "DV", Numeral(slashed(weapon.values)) or weapon.damage),
            ("modes", "Modes", modes_text(weapon.modes)),
            ("attack_ratings", "Attack Ratings", ratings and ratings.text("–")),
            ("shots", "Shots", weapon.shots),
            ("max_range", "Max range", Cell(weapon.reach, "m") if weapon.reach else "extreme"),
            ("weight", "Wt", Cell(weapon.weight, "kg")),
            ("availability", "Availability", weapon.availability),
            ("cost", "Cost", Cell(weapon.cost, "¥")),
        ],
        details=[
            ("blast_radius", "Blast radius", Cell(figures["blast_radius"], "m")),
            ("pool", "Pool", Cell(weapon.pool, "die" if weapon.pool == 1 else "dice")),
        ],
        tables=list(_sixth_world_tables(weapon, figures)),
        remarks=[_ABOUT_HITS] if weapon.pool else [],
        left_out=("cost", "availability", "one-attack", "burst", "full-auto", "suppressive"),
    )


def _sixth_world_tables(weapon: SixthWorldWeapon, figures: Figures) -> Iterator[Table]:
    bands = figures["range_bands"]
    reaches = [stretch(*band) for band in bands.values()]
    yield Table.of_rows(map(str.capitalize, bands), [reaches], "Range bands (m)")
    yield _sixth_world_modes(weapon, figures["fire_modes"])
    if weapon.pool:
        header = ["Mode", "Dice left", "Mean hits", "At least 1 hit"]
        yield Table.of_rows(header, map(_odds, figures["fire_modes"]), "Odds", leads=1, play=False)
    if penalties := figures["suppression_odds"]:
        chances = ["Chance", *map(percent, penalties.values())]
        yield Table.of_rows(
            ["Penalty of at least", *penalties], [chances], "Suppression", leads=1, play=False
        )
    if figures["blast"]:
        header = ["Zone", "Distance (m)", "DV", "After Hit the Dirt"]
        yield Table.of_rows(header, map(_zone, figures["blast"]), "Blast", leads=1)


def _sixth_world_modes(weapon: SixthWorldWeapon, figures: list[Figures]) -> Table:
    rows = []
    for mode, row in zip(weapon.fire_modes(), figures, strict=True):
        dv = None if row["dv"] is None else weapon.values[0]._replace(value=row["dv"])
        remark = mode.remark
        if mode is SUPPRESSIVE:
            remark += f", to {Cell(weapon.reach, 'm') if weapon.reach else 'extreme range'}"
        dice = modifier(mode.dice), modifier(mode.defence)
        rows.append([mode.name, mode.rounds, *dice, dv, row["attacks"], remark or None])
    header = ["Mode", "Rounds", "Dice", "Defender", "DV", "Attacks", "Also"]
    title = "Spray" if weapon.attack == "spray" else "Fire modes"
    table = Table.of_rows(header, rows, title, leads=1)
    columns = [
        Column("", c.label, c.cells, c.lead, play=c.label != "Attacks") for c in table.columns
    ]
    return Table(columns, title)


def _odds(row: Figures) -> list[str]:
    return [
        row["mode"],
        Numeral(" and ".join(map(str, row["dice_left"])) + " (unusable)" * (not row["usable"])),
        Numeral(" and ".join(fixed(float(mean), 1) for mean in row["mean_hits"])),
        Numeral(" and ".join(map(percent, row["any_hit"]))),
    ]


def _zone(zone: Figures) -> list[object]:
    name = zone["zone"].capitalize() + " (blast)" * (zone["zone"] in RANGE_BANDS)
    return [name, stretch(zone["from"], zone["to"]), zone["dv"], zone["hit_the_dirt"]]


def altwar(weapon: AltWarWeapon, figures: Figures) -> Layout:
    direct, not_paralysed = figures["direct_damage"], figures["not_paralysed"]
    if not_paralysed is not None:
        target = f"soak {weapon.soak} and Willpower {weapon.willpower}"
        not_paralysed = f"{percent(not_paralysed)} with {target}"
    stacked = weapon.charges > 1
    remarks = {
        _ABOUT_FOG: figures["fog"],
        _ABOUT_SOAK: figures["blast"],
        _ABOUT_HITS: figures["blast"] or not_paralysed,
    }
    return Layout(
        columns=[
            (
                "attack",
                "Attack",
                DOT_IN_FULL if weapon.attack == "dot" else weapon.attack.capitalize(),
            ),
            ("damage", "Damage", Numeral(slashed(weapon.damage))),
            ("ap", "AP", Numeral(slashed(map(modifier, figures["ap"] or ())))),
            ("modes", "Modes", modes_text(weapon.modes)),
            ("shots", "Shots", weapon.shots),
            ("strength", "Strength", weapon.strength),
            ("max_range", "Max range", Cell(weapon.max_range, "m")),
            ("weight", "Wt", Cell(weapon.weight, "kg")),
        ],
        details=[
            ("second_soak", "Second soak against", figures["second_soak"]),
            ("not_paralysed", "Not paralysed", not_paralysed),
            ("charges", "Charges", weapon.charges if stacked else None),
            ("stack_bonus", "Stack bonus", modifier(figures["stack_bonus"]) if stacked else None),
            ("direct_damage", "Direct damage", direct and f"{direct} + net hits"),
            ("blast_base", "Blast damage", figures["blast_base"]),
            ("blast_radius", "Blast radius", Cell(figures["blast_radius"], "m")),
            ("delay", "Delay", weapon.delay),
            ("duration", "Duration", weapon.duration),
        ],
        tables=list(_altwar_tables(weapon, figures)),
        remarks=[remark for remark, applies in remarks.items() if applies],
        left_out=("blast-cover", "blast-armor", "dot"),
    )


def _altwar_tables(weapon: AltWarWeapon, figures: Figures) -> Iterator[Table]:
    if figures["fog"]:
        yield _fog(figures["fog"], figures["range_bands"])
    if figures["blast"]:
        yield _falloff(figures["blast"], weapon.soak)
        yield _staging(figures["staging"])
        header = ["Charges", "Blast damage", "Radius (m)", "Direct damage"]
        rows = (row.values() for row in figures["stacking"])
        yield Table.of_rows(header, rows, "Stacking", leads=1, play=False)
    if figures["dot"]:
        yield _dot(figures["dot"])


def _fog(fog: Figures, bands: Figures | None) -> Table:
    *header, extreme = (
        f"{name.capitalize()} {stretch(*bands[name])} m" if bands else name.capitalize()
        for name in BANDS
    )
    rows = [
        [_AIRS[air], *(damage or "ineffective" for damage in damages)]
        for air, damages in fog.items()
    ]
    return Table.of_rows(
        ["Air", *header, f"{extreme} (to line of sight)"], rows, "Damage by range", leads=1
    )


def _falloff(rings: list[Figures], soak: int | None) -> Table:
    rows = [
        [
            stretch(ring["from"], ring["to"]),
            ring["damage"],
            percent(ring["unhurt"]) if ring["unhurt"] is not None else None,
        ]
        for ring in rings
    ]
    return Table.of_rows(
        ["Distance (m)", "Damage", f"Unhurt with soak {soak}, no cover"], rows, "Blast", leads=1
    )


def _staging(staging: Figures) -> Table:
    added = range(BLAST_DICE + 1)
    rows = [
        [cover, len(odds) - 1, *map(percent, odds), *[None] * (len(added) - len(odds))]
        for cover, odds in staging.items()
    ]
    rows[-1][0] = f"{rows[-1][0]} or more"
    header = ["Cover", "Dice", *map("+{}".format, added)]
    return Table.of_rows(header, rows, "What the blast's dice add", leads=1, play=False)


def _dot(figures: list[Figures]) -> Table:
    rows = [list(map(Numeral, row.values())) for row in figures]
    if figures[0]["delay"] == 0:
        rows[0][-1] = Numeral(f"{rows[0][-1]} ({FASTEST_INTERVAL})")
    return Table.of_rows(
        ["Hits to resist", "Delay", "One box fills every"], rows, "Damage over time", leads=1
    )


def modes_text(modes: Iterable[str]) -> str:
    return slashed(mode.printed if isinstance(mode, FireMode) else mode for mode in modes)


def modifier(value: int | None) -> str | None:
    return None if value is None else Numeral(f"{value:+}" if value else "0")


def stretch(start: float, end: float | None) -> str:
    return Numeral(f"{exactly(start)}+" if end is None else f"{exactly(start)}-{exactly(end)}")


def exactly(value: float | None, unit: str = "") -> Cell:
    """A figure that prints with every digit."""
    return Cell(Fraction(str(value)) if isinstance(value, float) else value, unit)
