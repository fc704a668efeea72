"""Designs as an equipment library for GCS, which Foundry VTT's GURPS Game Aid imports too.

The figures are the stats of the patch fourth-edition; this only respells them. GCS silently
mangles a value that it cannot parse, and runs some as scripts, so each is put in its exact syntax.
"""

from __future__ import annotations

import json
import os
import re
from base64 import urlsafe_b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import exact, figure, fixed
from vdesign.base.names import excerpt
from vdesign.base.tables import ESTIMATE
from vdesign.design.results import Design, Result, Weapon
from vdesign.sheet.sheet import SECRET, Sheet, sheet_of

Json = dict[str, Any]
Line = Mapping[str, Any]

_VERSION = 5
_LARGEST_AMOUNT = 10**14 - 1
_LARGEST_MULTIPLIER = 999_999
_ATTACKS = {"damage_4e": "", "followup_4e": " follow-up", "linked_4e": " linked"}
_USAGES = ("ammo", "warhead", "beam", "projectile", "liquid")
_MOUNTED = "M"

_ROLL = r"(?:(?P<dice>\d+d(?:[+-]\d+)?(?:x\d+)?|0)(?:\((?P<divisor>\d*\.?\d+)\))? )?(?P<type>.+)"
_DAMAGE = re.compile(r"(?P<main>.+?)(?: \[(?P<fragments>.+)\])?", re.DOTALL)
_DEFAULT = re.compile(r"(?P<name>.+?)(?: \((?P<specialization>.+)\))?(?P<modifier>[+-]\d+)?")
_INERT = str.maketrans({"<": "‹", "@": "(at)"})  # GCS runs <script>, and fills in @blanks@.


def render_gcs(result: Result) -> tuple[str, list[Diagnostic]]:
    """The library's text, and a warning for each design left out. An empty library is an error."""
    exported: list[Design] = []
    problems: list[Diagnostic] = []
    for design in result.designs:
        if reason := _obstacle(design):
            problems.append(_left_out(design, reason))
        else:
            exported.append(design)
    if result.ok and not exported:
        message = "there is no GURPS weapon to put in the GCS library"
        problems.append(Diagnostic("nothing-to-export", message, None))
    ids = _Ids()
    items = (_item(design, key, ids) for design, key in zip(exported, _keys(exported), strict=True))
    rows = ",".join(f"\n  {json.dumps(item, ensure_ascii=False)}" for item in items)
    return f'{{"version": {_VERSION}, "rows": [{rows}\n]}}\n', problems


def _obstacle(design: Design) -> str | None:
    if not isinstance(design, Weapon):
        return "it is for another game"
    if "tl_4e" not in design.program.places:
        return f"this {design.kind} has no 4e figures"
    if max(_cost_and_weight(design.lines[0])) > _LARGEST_AMOUNT:
        return "its cost or weight is more than GCS can hold"
    return None


def _left_out(design: Design, reason: str) -> Diagnostic:
    message = f'"{excerpt(design.name)}" is left out of the GCS library: {reason}'
    span = design.draft.kind_span
    return Diagnostic("not-exported", message, span, severity="warning", design=design.name)


def _keys(designs: Sequence[Design]) -> Iterator[str]:
    """A design's name; if that is shared, with its path from the folder that the sharers share."""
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
    """Foundry updates an item whose id it knows, so an id depends only on what it names."""

    def __init__(self) -> None:
        self._uses: Counter[tuple[str, str]] = Counter()

    def take(self, letter: str, key: str) -> str:
        earlier = self._uses[letter, key]
        self._uses[letter, key] += 1
        digest = sha256(key.encode(errors="surrogatepass") + b"\xff" * earlier).digest()
        return letter + urlsafe_b64encode(digest[:12]).decode()


def _item(design: Design, key: str, ids: _Ids) -> Json:
    lines = design.lines
    cost, weight = map(_amount, _cost_and_weight(lines[0]))
    notes = _inert("\n".join(_notes(design, lines[0])))
    inputs = design.references.get("missile", design).inputs
    modes = []
    for line in lines:
        named = {**inputs, **line}
        usage = next((named[name] for name in _USAGES if named.get(name)), design.kind)
        for stat, suffix in _ATTACKS.items():
            if line.get(stat) or not suffix:
                mode = _mode(line, usage + suffix, line.get(stat), is_carrier=not suffix)
                modes.append({"id": ids.take("W", f"{key}/{usage}{suffix}"), **mode})
    return {
        "id": ids.take("e", key),
        "description": _inert(design.name),
        "tech_level": lines[0]["tl_4e"],
        "legality_class": exact(lines[0]["lc_4e"]),
        "tags": list(dict.fromkeys(["Missile Weapon", *map(_inert, design.tags)])),
        "local_notes": notes,
        "notes": notes,
        "base_value": cost,
        "base_weight": f"{weight} lb",
        "quantity": 1,
        "equipped": True,
        "calc": {
            "value": json.loads(cost),
            "extended_value": json.loads(cost),
            "weight": f"{weight} lb",
            "extended_weight": f"{weight} lb",
        },
        "weapons": modes,
    }


def _cost_and_weight(line: Line) -> tuple[float, float]:
    return line.get("cost") or 0, line["weight_4e"] or 0


def _amount(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def _notes(design: Design, line: Line) -> Iterator[str]:
    """All that the sheet says and GCS has no field for."""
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
    if (strength := line.get("st_4e") or "").endswith(_MOUNTED):
        yield f"ST {strength}."
    yield from dict.fromkeys(str(note) for each in (sheet, *sheet.parts) for note in each.sentences)
    if labels := _estimated(sheet):
        yield f"Estimates: {', '.join(labels)}."


def _facts(sheet: Sheet, owner: str) -> Iterator[str]:
    yield f"{owner}{sheet.summary}."
    for rounds, _, details in sheet.detail_groups:
        facts = "; ".join(f"{each.label} {each.cells[0]._replace(mark='')}" for each in details)
        yield f"{rounds}: {facts}." if rounds else f"{facts}."


def _estimated(sheet: Sheet) -> list[str]:
    """The labels of the marked figures. GCS reads a star as part of a stat, or as Markdown."""
    marked = (each for each in sheet.figures if any(cell.mark == ESTIMATE for cell in each.cells))
    return list(dict.fromkeys(column.label for column in marked))


def _mode(line: Line, usage: str, damage: str | None, *, is_carrier: bool) -> Json:
    mode = {
        "sv": 1,
        "usage": _inert(usage),
        **_damage(damage),
        "range": _range(line),
        "defaults": _defaults(line["skill_4e"], line["defaults_4e"]),
    }
    if not is_carrier:
        return mode
    strength = line.get("st_4e")
    stats = {
        "accuracy": line.get("acc_4e"),
        "rate_of_fire": line.get("rof_4e"),
        "shots": line.get("shots_4e"),
        # GCS takes any lack of ST off the skill, even for a mounted weapon.
        "strength": _MOUNTED if strength and strength.endswith(_MOUNTED) else strength,
        "bulk": line.get("bulk_4e"),
        "recoil": line.get("rcl_4e"),
    }
    return mode | {name: str(value) for name, value in stats.items() if value is not None}


def _damage(text: str | None) -> Json:
    """`6d(2) cr ex [2d cut]` in parts for GCS, and whole for Foundry."""
    if not (parts := _DAMAGE.fullmatch(_inert(text or ""))):
        return {"damage": {"type": ""}, "calc": {"damage": "—"}}
    damage = _roll(parts["main"], "base", "")
    if parts["fragments"]:
        damage |= _roll(parts["fragments"], "fragmentation", "fragmentation_")
    return {"damage": damage, "calc": {"damage": parts[0]}}


def _roll(text: str, dice_key: str, prefix: str) -> Json:
    roll = re.fullmatch(_ROLL, text, re.DOTALL)
    assert roll
    fields: Json = {f"{prefix}type": roll["type"]}
    if roll["dice"] not in (None, "0"):
        fields[dice_key] = _within_limits(roll["dice"])
    if roll["divisor"] and float(roll["divisor"]):
        fields[f"{prefix}armor_divisor"] = json.loads(exact(float(roll["divisor"])))
    return fields


def _within_limits(dice: str) -> str:
    """GCS caps a multiplier, so the excess goes to the count: `6dx2000000` is `60dx200000`."""
    count, _, multiplier = dice.partition("dx")
    if not multiplier:
        return dice
    shift = max(0, len(multiplier) - len(str(_LARGEST_MULTIPLIER)))
    return f"{count}{'0' * shift}dx{multiplier[: len(multiplier) - shift]}"


def _range(line: Line) -> str:
    """Whole yards. Foundry files a mode that has no range under melee."""
    yards = filter(None, (line.get("half_damage_4e"), line.get("range_4e")))
    return "/".join(fixed(max(1, each), 0) for each in yards).replace(",", "") or "0"


def _defaults(skill: str, others: str) -> list[Json]:
    """The attribute, the skill itself, and every skill that it defaults to: GCS derives none."""
    attribute, *skills = others.split(", ")
    first, *rest = map(_default, (attribute, skill, *skills))
    return [{"type": first.pop("name").lower(), **first}, *({"type": "skill"} | x for x in rest)]


def _default(text: str) -> Json:
    parts = _DEFAULT.fullmatch(_inert(text))
    assert parts
    fields: Json = {name: value for name, value in parts.groupdict().items() if value}
    return fields | ({"modifier": int(parts["modifier"])} if parts["modifier"] else {})


def _inert(text: str) -> str:
    return text.translate(_INERT)
