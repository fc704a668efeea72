"""Designs as an equipment library for GCS, which Foundry VTT's GURPS Game Aid imports too.

The figures are the stats of the patch fourth-edition; this only respells them. GCS silently
mangles a value that it cannot parse, and runs some as scripts, so each is put in its exact syntax.
"""

from __future__ import annotations

import json
import os
from base64 import urlsafe_b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import exact, figure, plain_number, rounded, with_cents
from vdesign.base.names import excerpt
from vdesign.base.tables import ESTIMATE, Column
from vdesign.design.results import Design, Result
from vdesign.runtime.values import Damage, Dice, SkillRoll, Words, phrases
from vdesign.sheet.sheet import SECRET, Sheet, sheet_of

Json = dict[str, Any]
Line = Mapping[str, Any]

_VERSION = 5
_LARGEST_AMOUNT = 10**14 - 1
_LARGEST_MULTIPLIER = 999_999
_FURTHER_ATTACKS = ("followup_4e", "linked_4e")  # A mode holds one roll, so each gets its own.
# The stat for each field of a mode.
_RANGED = {
    "accuracy": "acc_4e",
    "rate_of_fire": "rof_4e",
    "shots": "shots_4e",
    "strength": "wielding_st_4e",
    "bulk": "bulk_4e",
    "recoil": "rcl_4e",
}
_MELEE = {"reach": "reach_4e", "parry": "parry_4e", "strength": "wielding_st_4e"}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render_gcs(result: Result) -> tuple[str, list[Diagnostic]]:
    """The library's text, and a warning for each design left out. An empty library is an error."""
    problems: list[Diagnostic] = []
    exported = []
    for design in result.designs:
        if reason := _obstacle(design):
            message = f'"{excerpt(design.name)}" is left out of the GCS library: {reason}'
            span = design.draft.kind_span
            problems.append(
                Diagnostic("not-exported", message, span, severity="warning", design=design.name)
            )
        else:
            exported.append(design)
    if result.ok and not exported:
        message = "there is no GURPS weapon to put in the GCS library"
        problems.append(Diagnostic("nothing-to-export", message, None))
    ids = _Ids()
    items = (_item(design, key, ids) for design, key in zip(exported, _keys(exported), strict=True))
    rows = ",".join(f"\n  {_encode(item)}" for item in items)
    return f'{{"version": {_VERSION}, "rows": [{rows}\n]}}\n', problems


def _obstacle(design: Design) -> str | None:
    places, stats = design.program.places, design.outcomes[0].stats
    if "tl_4e" not in places:
        return f"this {design.kind} has no 4e figures"
    if any((stats[places[name]] or 0) > _LARGEST_AMOUNT for name in ("cost_4e", "weight_4e")):
        return "its cost or weight is more than GCS can hold"
    return None


def _keys(designs: Sequence[Design]) -> Iterator[str]:
    """A design's name; where several share it, led by its path from their common folder."""
    files: dict[str, list[str]] = defaultdict(list)
    for design in designs:
        files[design.name].append(design.file)
    folders = {
        name: os.path.commonpath([Path(file).resolve().parent for file in paths])
        for name, paths in files.items()
        if len(paths) > 1
    }
    for design in designs:
        if folder := folders.get(design.name):
            yield f"{Path(design.file).resolve().relative_to(folder).as_posix()}:{design.name}"
        else:
            yield design.name


class _Ids:
    """Foundry updates an item whose id it knows, so an id depends only on its item's name."""

    def __init__(self) -> None:
        self._uses: Counter[tuple[str, str]] = Counter()

    def take(self, letter: str, key: str) -> str:
        earlier = self._uses[letter, key]
        self._uses[letter, key] += 1
        digest = sha256(key.encode(errors="surrogatepass") + b"\xff" * earlier).digest()
        return letter + urlsafe_b64encode(digest[:12]).decode()


def _item(design: Design, key: str, ids: _Ids) -> Json:
    lines = [dict(zip(design.program.places, each.stats, strict=True)) for each in design.outcomes]
    price, weight = lines[0]["cost_4e"] or 0, _amount(lines[0]["weight_4e"] or 0)
    cost = round(price, 2 if price >= 1 else 4)
    notes = _inert("\n".join(_notes(design, lines[0])))
    return {
        "id": ids.take("e", key),
        "description": _inert(design.name),
        "tech_level": str(lines[0]["tl_4e"]),
        "legality_class": exact(lines[0]["lc_4e"]),
        "tags": list(dict.fromkeys([str(lines[0]["category_4e"]), *map(_inert, design.tags)])),
        "local_notes": notes,
        "notes": notes,
        "base_value": _amount(cost),
        "base_weight": f"{weight} lb",
        "quantity": 1,
        "equipped": True,
        "calc": {
            "value": plain_number(cost),
            "extended_value": plain_number(cost),
            "weight": f"{weight} lb",
            "extended_weight": f"{weight} lb",
        },
        "weapons": [mode for line in lines for mode in _modes(design, line, key, ids)],
    }


def _amount(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def _notes(design: Design, line: Line) -> Iterator[str]:
    """The parts of the sheet that GCS has no field for."""
    sheet = sheet_of(design)
    if sheet.badge:
        yield f"{sheet.badge}."
    if design.description:
        yield design.description
    yield from (f"{SECRET}: {note}" for each in (sheet, *sheet.parts) for note in each.secrets)
    for each in (sheet, *sheet.parts):
        yield from _facts(each, "" if each is sheet else f"{each.name}: ")
    if reload := line.get("reload_weight_4e"):
        yield f"Reload weighs {figure(reload)} lb."
    if line.get("st_4e") != line.get("wielding_st_4e"):
        yield f"ST {line['st_4e']}."
    if _is_melee(line) and line.get("shots_4e"):
        yield f"Shots {line['shots_4e']}."
    yield from sheet.all_sentences(letters=False)
    # GCS would read an estimate's star as part of a stat, or as Markdown.
    if labels := dict.fromkeys([each.label for each in sheet.figures if ESTIMATE in each.marks]):
        yield f"Estimates: {', '.join(labels)}."


def _facts(sheet: Sheet, owner: str) -> Iterator[str]:
    yield f"{owner}{sheet.summary}."
    for rounds, _, details in sheet.detail_groups:
        facts = "; ".join(map(_fact, details))
        yield f"{rounds}: {facts}." if rounds else f"{facts}."


@lru_cache(maxsize=4096)
def _fact(column: Column) -> str:
    return f"{column.label} {with_cents(column.cells[0].digits, column.cells[0].unit)}"


def _is_melee(line: Line) -> bool:
    return line.get("reach_4e") is not None


def _modes(weapon: Design, line: Line, key: str, ids: _Ids) -> Iterator[Json]:
    """GCS tells a melee mode by the letter of its id, and Foundry by its lack of a range."""
    letter, fields, ranged = ("w", _MELEE, {}) if _is_melee(line) else ("W", _RANGED, _range(line))
    shared = {**ranged, "defaults": _defaults(line["rolls_4e"])}

    def mode(usage: str, damage: Words | None) -> Json:
        id_ = ids.take(letter, f"{key}/{usage}")
        return {"id": id_, "sv": 1, "usage": _inert(usage), **_damage(damage), **shared}

    stats = {name: line[stat] for name, stat in fields.items() if line.get(stat) is not None}
    texts = {name: exact(x) if isinstance(x, int | float) else str(x) for name, x in stats.items()}
    yield mode(str(line["usage_4e"]), line["damage_4e"]) | texts
    for stat in filter(line.get, _FURTHER_ATTACKS):
        label = weapon.program.stats[weapon.program.places[stat]].label
        yield mode(f"{line['usage_4e']} {label.lower()}", line[stat])


@lru_cache(maxsize=1024)
def _damage(damage: Words | None) -> Json:
    """`6d(2) cr ex [2d cut]` in parts for GCS, and whole for Foundry."""
    whole = _inert(str(damage or ""))
    if not isinstance(damage, Damage):
        return {"damage": {"type": whole}, "calc": {"damage": whole or "—"}}
    parts = _roll(damage, "base", "")
    if damage.fragments:
        parts |= _roll(damage.fragments, "fragmentation", "fragmentation_")
    return {"damage": parts, "calc": {"damage": whole}}


def _roll(damage: Damage, dice_key: str, prefix: str) -> Json:
    fields: Json = {f"{prefix}type": _inert(damage.type)}
    if damage.dice.number:
        fields[dice_key] = _within_limits(damage.dice).written(edition=4)
    if damage.divisor:
        fields[f"{prefix}armor_divisor"] = rounded(damage.divisor.usual, 6)
    return fields


def _within_limits(dice: Dice) -> Dice:
    """Whole numbers. GCS caps a multiplier, so `6dx2000000` becomes `60dx200000`."""
    number, adds, multiplier = map(round, dice)
    while multiplier > _LARGEST_MULTIPLIER:
        number, multiplier = number * 10, multiplier // 10
    return Dice(number, adds, multiplier)


def _range(line: Line) -> Json:
    """Whole yards. Even a blank Range is given, or Foundry would take the mode for melee."""
    yards = filter(None, (line.get("half_damage_4e"), line.get("range_4e")))
    return {"range": "/".join(exact(rounded(max(1, each), 1)) for each in yards) or "0"}


@lru_cache(maxsize=1024)
def _defaults(rolls: Words) -> list[Json]:
    """The attribute, and then every skill that will do: GCS derives no defaults."""
    found: list[Json] = []
    for each in phrases(rolls):
        name, specialty, modifier = each if isinstance(each, SkillRoll) else SkillRoll(str(each))
        named = {"type": "skill", "name": _inert(name)} if found else {"type": name.lower()}
        rest = {"specialization": _inert(specialty), "modifier": modifier}
        found.append(named | {field: value for field, value in rest.items() if value})
    return found


def _inert(text: str) -> str:
    """GCS runs a <script>, and fills in @blanks@."""
    return text.replace("<", "‹").replace("@", "(at)")
