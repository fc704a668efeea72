"""A three-way merge of .wpn text.

Designs repeat each other's lines, so a merge of bare lines can move a change from one design to
another. Here a line is matched only with the same field of the same design. That also lets changes
to neighboring lines merge, which diff3 would refuse.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from vdesign.base import cache
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import parse_file


class Conflict(NamedTuple):
    mine: str
    theirs: str
    line: int  # in my text
    design: str

    @property
    def id(self) -> str:
        return cache.digest(self.mine, self.theirs, str(self.line))


class Merge(NamedTuple):
    pieces: list[str | Conflict]

    @property
    def conflicts(self) -> list[Conflict]:
        return [piece for piece in self.pieces if isinstance(piece, Conflict)]

    def text(self, theirs: Container[str] = ()) -> str:
        """The merged text, with my side of each conflict unless its id is in `theirs`."""
        return "".join(
            piece if isinstance(piece, str) else piece.theirs if piece.id in theirs else piece.mine
            for piece in self.pieces
        )


class _Unit(NamedTuple):
    """A line, or one field of a line that has several."""

    design: str  # the name that its design has in the base, or "" between designs
    role: str  # the key to match it by in another version: a field's name, or else its text
    text: str


class _Hunk(NamedTuple):
    """The units that one side has in place of a stretch of the base."""

    start: int
    end: int
    is_mine: bool
    units: Sequence[_Unit]


def merge(base: str | None, mine: str, theirs: str) -> Merge:
    """With no base nothing tells who changed what, so every difference is a conflict."""
    if theirs in (base, mine):
        return Merge([mine])
    if mine == base:
        return Merge([theirs])
    original = mine if base is None else base
    drafts = _drafts(original)
    units = _units(original, drafts, {})
    hunks: list[_Hunk] = []
    doubts: dict[bool, set[str]] = {}  # by side, the designs that the other may have replaced
    for is_mine, text in ((True, mine), (False, theirs)):
        own = _drafts(text)
        renamed = list(_renames(drafts, own))
        doubts[not is_mine] = {old.name for old, new in renamed if _body(old) != _body(new)}
        names = {new.name: old.name for old, new in renamed}
        hunks += _hunks(units, _units(text, own, names), is_mine)

    pieces: list[str | Conflict] = []
    done, line = 0, 1
    for group in _overlapping(hunks):
        start, end = group[0].start, max(hunk.end for hunk in group)
        pieces.append(between := _text(units[done:start]))
        line += between.count("\n")
        old, ours, others = units[start:end], _side(units, group, True), _side(units, group, False)
        designs = [unit.design for unit in (*old, *ours, *others) if unit.design]
        in_doubt = base is None or any(doubts[hunk.is_mine] & set(designs) for hunk in group)
        merged = None if in_doubt and ours != others else _merged(old, ours, others)
        conflict = Conflict(_text(ours), _text(others), line, next(iter(designs), ""))
        pieces.append(conflict if merged is None else _text(merged))
        done, line = end, line + conflict.mine.count("\n")
    return Merge([*pieces, _text(units[done:])])


def _merged(old: list[_Unit], mine: list[_Unit], theirs: list[_Unit]) -> list[_Unit] | None:
    """Merge two versions of one stretch, or return None if they conflict."""
    if _text(theirs) in (_text(old), _text(mine)):
        return mine
    if _text(mine) == _text(old):
        return theirs
    # Additions at one place, such as a design each at the end, are kept if they are unrelated.
    roles = [{unit[:2] for unit in side if unit.text.strip()} for side in (mine, theirs)]
    is_apart = not old and roles[0].isdisjoint(roles[1]) and _text(theirs).endswith("\n")
    return theirs + mine if is_apart else None


def _drafts(text: str) -> list[Draft]:
    return parse_file(Source("", text)).drafts


def _body(draft: Draft) -> str:
    return draft.source.text[draft.title_end : draft.end]


def _renames(before: list[Draft], after: list[Draft]) -> Iterator[tuple[Draft, Draft]]:
    """Pairs of a design that has gone and a new design of the same kind in its place."""
    old, new = ([draft.name for draft in drafts] for drafts in (before, after))
    both = set(old) & set(new)
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace":
            for was, now in zip(before[start:end], after[first:last], strict=False):
                if was.kind == now.kind and both.isdisjoint((was.name, now.name)):
                    yield was, now


def _units(text: str, drafts: list[Draft], names: Mapping[str, str]) -> list[_Unit]:
    cuts = {0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1]), len(text)}
    roles: dict[int, str] = {}
    for draft in drafts:
        for start, role in _roles(draft):
            margin = text.rfind("\n", 0, start) + 1
            roles[start if text[margin:start].strip() else margin] = role
    starts = [draft.start for draft in drafts]
    units = []
    for start, end in pairwise(sorted(cuts | roles.keys())):
        place = bisect_right(starts, end - 1) - 1
        is_inside = place >= 0 and start < (drafts[place].end or len(text))
        name = names.get(drafts[place].name, drafts[place].name) if is_inside else ""
        units.append(_Unit(name, roles.get(start, text[start:end].strip()), text[start:end]))
    return units


def _roles(draft: Draft, entry: str = "") -> Iterator[tuple[int, str]]:
    yield draft.start, f"{entry}{{"
    yield from ((line.start, f"{entry}{key(line.name.text)}:") for line in draft.fields)
    for each in draft.entries:
        yield from _roles(each, f"{each.kind} {each.name} ")


def _hunks(base: list[_Unit], changed: list[_Unit], is_mine: bool) -> Iterator[_Hunk]:
    matcher = SequenceMatcher(None, [each[:2] for each in base], [each[:2] for each in changed])
    for tag, start, end, first, last in matcher.get_opcodes():
        if tag != "equal":
            yield _Hunk(start, end, is_mine, changed[first:last])
            continue
        for place, unit in enumerate(changed[first:last], start):
            if unit != base[place]:
                yield _Hunk(place, place + 1, is_mine, [unit])


def _overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    """Group the hunks that touch the same stretch of the base."""
    groups: list[list[_Hunk]] = []
    end = -1
    for hunk in sorted(hunks):
        if hunk.start < end or (groups and groups[-1][0].start == hunk.end):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
        end = max(end, hunk.end)
    return groups


def _side(base: list[_Unit], group: list[_Hunk], is_mine: bool) -> list[_Unit]:
    """One side's version of the stretch that a group covers."""
    units: list[_Unit] = []
    done = group[0].start
    for hunk in group:
        if hunk.is_mine == is_mine:
            units += (*base[done : hunk.start], *hunk.units)
            done = hunk.end
    return units + base[done : max(hunk.end for hunk in group)]


def _text(units: Sequence[_Unit]) -> str:
    return "".join(unit.text for unit in units)
