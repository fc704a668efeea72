"""A search's answers as plain designs, in a file that builds as it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path

from vdesign.base.diagnostics import UsageError
from vdesign.base.host import is_wpn, relative
from vdesign.base.source import Source
from vdesign.compiler.rulebook import DEFAULT
from vdesign.design.results import Design
from vdesign.render.formats import Options
from vdesign.render.terminal import one_line
from vdesign.searching.search import Entry, Ranking
from vdesign.syntax.files import CLOSERS, END, OPENERS, words
from vdesign.syntax.parsers import quote


def render_wpn(rankings: Sequence[Ranking], options: Options) -> str:
    if not rankings:
        return ""
    folder = Path(options.output).parent  # Its imports start from where it is saved.
    entries = [entry for ranking in rankings for entry in ranking.entries]
    weapons = [entry.design for entry in entries]
    if len({weapon.rules.title for weapon in weapons}) > 1:
        raise UsageError("these files use different rules, so search them one at a time")
    # What came from standard input cannot be imported, so it is written out again.
    parts = {part: lines for entry in entries for part, lines in entry.parts.items()}
    unsaved = (file for file in weapons[0].rules.shelf.house if not is_wpn(file.source.path))
    blocks = [
        "\n".join([*_rules(weapons[0]), *_imports([*weapons, *parts], folder)]),
        *(text for file in unsaved for text in _definitions(file.source)),
        *starmap(_design, parts.items()),
        *map(_answer, entries),
    ]
    lines = "\n\n".join(filter(None, blocks)).split("\n")
    return "".join(f"{one_line(line)}\n" for line in lines)


def _rules(weapon: Design) -> Iterator[str]:
    rules = weapon.rules
    usual = [patch for layer in rules.unswitched for patch in layer]
    if rules.name != DEFAULT:
        yield f"rulebook {rules.name}"
    yield from (f"with {patch}" for patch in rules.patches if patch not in usual)
    yield from (f"without {patch}" for patch in usual if patch not in rules.patches)


def _imports(weapons: list[Design], folder: Path) -> Iterator[str]:
    """The files that hold the house rules, and the designs that these name."""
    paths = [file.source.path for file in weapons[0].rules.shelf.house]
    paths += (part.file for weapon in weapons for part in weapon.references.values())
    for path in filter(is_wpn, dict.fromkeys(paths)):
        yield f"import {quote(relative(path, folder))}"


def _definitions(source: Source) -> Iterator[str]:
    """The rulebooks, patches, kinds and parts of a sound file, as they were written."""
    start, depth, ended = 0, 0, True
    for type_, span in words(source):
        if ended:
            start = span.start
        depth += (type_ in OPENERS) - (type_ in CLOSERS)
        if type_ == "RBRACE" and not depth:
            yield source.text[start : span.end]
        ended = not depth and type_ in (END, *CLOSERS)


def _answer(entry: Entry) -> str:
    figures = "; ".join(f"{name} {values}" for name, values in entry.stats.items())
    return f"# {one_line(figures)}\n" * bool(figures) + _design(entry.design, entry.lines)


def _design(weapon: Design, lines: list[str]) -> str:
    return "\n".join([f"{weapon.kind} {quote(weapon.name)} {{", *(f"  {x}" for x in lines), "}"])
