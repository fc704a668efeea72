"""Diagnose lines that name no input. A fix is offered only if the fixed line would read."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from typing import Protocol

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Fix, Hint, Suggestion, suggest
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.design.measures import is_numeric, read_amount
from vdesign.design.reading import find_row
from vdesign.design.settings import COMMON
from vdesign.runtime.program import Input, Program, Stat
from vdesign.syntax.designs import Line

_LIKE = "like"
_LIKE_HINT = '`like` goes before the brace, as in: gun "Copy" like "Model" {'
_CLAUSES = ("expect", "where", "minimize", "maximize", "near", "override")
_GAP = re.compile(r"[\s=]+|(?<=[^\W\d])(?=[0-9])")
_LONGEST_GUESSED = 100


class Vocabulary(Protocol):
    """The names that a kind knows."""

    name: str
    topic: str  # what `vdesign rules` lists its inputs under
    inputs: tuple[Input, ...]
    input_named: Mapping[str, Input]  # by the key of a name or synonym
    off_inputs: Mapping[str, str]  # by key, why an input may not be given
    stat_named: Mapping[str, Stat]  # by the key of a name or label
    program: Program
    has_rules: bool  # whether its figures have formulas, to search, override or look up

    def read(self, input_: Input, value: Span) -> object:
        """The value that a line gives an input, or None for the default."""


def unknown_input(
    kind: Vocabulary, line: Line, given: Container[str]
) -> tuple[Diagnostic, set[str]]:
    """The problem, and the inputs that the line probably meant, which are then not missing."""
    name, written = line.name, key(line.name.text)
    spellings = [word for each in kind.inputs for word in (each.name, *each.synonyms)]
    match = closest(name.text, [*spellings, *COMMON])
    input_ = kind.input_named.get(key(match or ""))
    meant: set[str] = set()
    hint: Hint = f"`vdesign rules {kind.topic}` lists its inputs"
    if written == "name":
        hint = f'the name goes in the heading: {kind.name} "Name" {{'
    elif written == _LIKE:  # The design that it names could have given any of them.
        hint, meant = _LIKE_HINT, {each.name for each in kind.inputs}
    elif stat := kind.stat_named.get(written):
        hint = _as_clauses(kind, stat, line)
    elif advice := kind.program.advice.get("input", {}).get(written):
        hint = advice
    elif owner := next(_owners(kind, name.text), None):
        hint, meant = f"that is a value, as in `{owner.name}: {name.text}`", {owner.name}
    elif match and (input_.name if input_ else match) not in given:
        hint, meant = suggest(name, match), {input_.name} if input_ else set()
    message = f"a {kind.name} has no input `{excerpt(name.text)}`"
    return Diagnostic("unknown-input", message, name, hint), meant


def stray(
    line: Line, kind: Vocabulary | None = None, given: Container[str] = ()
) -> tuple[Diagnostic, set[str]]:
    """As `unknown_input`, for a line with no colon."""
    span, text = line.span, line.span.text
    first = _GAP.split(text, maxsplit=1)[0]
    meant: set[str] = set()
    hint: Hint = "write `input: value`, and keep a list on one line with commas between"
    if text.startswith(("//", "/*", "--")):
        hint = "a comment starts with #"
    elif key(first) == _LIKE:
        hint, meant = _LIKE_HINT, {each.name for each in kind.inputs} if kind else set()
    elif kind and (
        found := next((f for f in _readings(kind, span) if f[0].name not in given), None)
    ):
        hint, meant = suggest(span, f"{found[0].name}: {found[1]}"), {found[0].name}
    elif first != text and (keyword := closest(first, _CLAUSES)) and key(first) != keyword:
        hint = suggest(span.within(0, len(first)), keyword)
    elif kind and (match := closest(first, kind.input_named)):
        meant = {kind.input_named[match].name}
    message = f"expected `input: value`, but found `{excerpt(text)}`"
    return Diagnostic("syntax", message, span, hint), meant


def _as_clauses(kind: Vocabulary, stat: Stat, line: Line) -> Hint:
    """The rules work a stat out, so a design can only aim at it, check it or pin it."""
    if is_numeric(stat.form) and line.value.text:
        try:
            read_amount(line.value, stat.form, (stat.name,))
        except DiagnosticError:
            return "that is worked out for you, so leave this line out"
    condition = f"{stat.name} = {line.value.text}"
    purposes = {"expect": "checks it"}
    if kind.has_rules:
        purposes = {"near": "finds the closest design", **purposes, "override": "pins it"}
    shown = (f"`{word} {excerpt(condition)}` {purpose}" for word, purpose in purposes.items())
    fixes = tuple(Fix(line.span, f"{word} {condition}") for word in purposes if line.value.text)
    return Suggestion(f"that is worked out for you: {', '.join(shown)}", fixes)


def _owners(kind: Vocabulary, value: str) -> Iterator[Input]:
    """The inputs that have a value of this name."""
    for each in kind.inputs:
        if each.form.choice and find_row(each.form.choice, value, ()) is not None:
            yield each


def _readings(kind: Vocabulary, span: Span) -> Iterator[tuple[Input, str]]:
    """`tl 7`, `long barrel` or `revolver`, as an input and a value that it takes."""
    text = span.text
    if len(text) > _LONGEST_GUESSED:
        return
    halves = [
        (span.within(0, g.start()), span.within(g.end(), len(text))) for g in _GAP.finditer(text)
    ]
    named = [
        (kind.input_named.get(key(noun.text)), value)
        for pair in halves
        for noun, value in (pair, pair[::-1])
    ]
    owners = list(_owners(kind, text))
    for input_, value in [*named, *((each, span) for each in owners if len(owners) == 1)]:
        if input_ and value.text and key(input_.name) not in kind.off_inputs:
            with suppress(DiagnosticError):
                kind.read(input_, value)
                yield input_, value.text
