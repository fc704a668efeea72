"""A design as written: lines of text, whose values are read once the rulebook is known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import Any

from attrs import define, field
from lark import Token

from vdesign.base.source import Source, Span
from vdesign.syntax.parsers import unquote

_FIELD = re.compile(r"([^:]*?)\s*:\s*")
_LINE = re.compile(r"[^\n;]+[\s;]*")  # of a FIELDS token
_BARE = re.compile(r'(\w+) ("(.*?)") \{[\s;]*([^}]*)')  # a BARE_DESIGN token
_OPENING = re.compile(r"(?:\s|#.*)*+\{")
_CLAUSE = re.compile(r"(\w+)[\s:]*")


@define(eq=False)
class Line:
    """`name: value`, or a clause such as `expect value`, with the padding that follows it."""

    source: Source
    start: int
    text: str
    is_clause: bool = False

    @property
    def span(self) -> Span:
        written = self.text.replace(";", " ").rstrip()
        return Span(self.source, self.start, self.start + len(written))

    @property
    def name(self) -> Span:
        return Span(self.source, self.start, self.start + self._head().end(1))

    @property
    def value(self) -> Span:
        end = self.span.end
        return Span(self.source, min(self.start + self._head().end(), end), end)

    def _head(self) -> re.Match[str]:
        head = (_CLAUSE if self.is_clause else _FIELD).match(self.text)
        assert head, "the grammar admits no other line"
        return head


@define(eq=False)
class EntryHeading(Line):
    """An entry's kind and title, as the line that gives its first input."""

    title: Span = field(kw_only=True)

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.title.end)

    @property
    def value(self) -> Span:
        return self.title

    @property
    def name(self) -> Span:
        return self.span.within(0, len(self.text))


@define(eq=False)
class Draft:
    """A design before any rule has seen it."""

    source: Source
    start: int
    kind: str
    name: str
    title_start: int
    title_end: int
    like: Span | None
    fields: list[Line]
    clauses: list[Line]
    strays: list[Line]
    end: int | None  # None if the closing brace is missing
    entries: Sequence[Draft] = ()

    @property
    def title(self) -> Span:
        return Span(self.source, self.title_start, self.title_end)

    @property
    def heading(self) -> EntryHeading:
        return EntryHeading(self.source, self.start, self.kind, title=self.title)

    @property
    def body_start(self) -> int:
        """Just past the opening brace."""
        opening = _OPENING.match(self.source.text, (self.like or self.title).end)
        assert opening, "the grammar admits no other design"
        return opening.end()

    @property
    def kind_span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.kind))


def draft(source: Source, tokens: list[Any]) -> Draft:
    """The design that the tokens of the grammar's `design` rule spell."""
    kind, title, like, *body, close = tokens
    lines: dict[str, list[Line]] = {"FIELD": [], "CLAUSE": [], "STRAY": []}
    entries: list[Draft] = []
    for token in body:
        if isinstance(token, Draft):
            entries.append(token)
        elif token.type == "FIELDS":
            lines["FIELD"] += _fields(source, token.start_pos, token)
        else:
            line = Line(source, token.start_pos, token.value, is_clause=token.type == "CLAUSE")
            lines[token.type].append(line)
    quoted = title.rstrip()
    return Draft(
        source,
        kind.start_pos,
        kind.rstrip(),
        unquote(quoted).strip(),
        title.start_pos,
        title.start_pos + len(quoted),
        span_of(source, like) if like else None,
        lines["FIELD"],
        lines["CLAUSE"],
        lines["STRAY"],
        close.start_pos + 1 if close else None,
        entries or (),
    )


def bare_draft(source: Source, token: Token) -> Draft:
    found = _BARE.match(source.text, start := start_of(token))
    assert found, "the grammar admits no other design"
    kind, _, name, body = found.groups()
    fields, end = _fields(source, found.start(4), body), found.end() + 1
    return Draft(source, start, kind, name.strip(), *found.span(2), None, fields, [], [], end)


def _fields(source: Source, start: int, run: str) -> list[Line]:
    texts = _LINE.findall(run)
    return list(map(Line, repeat(source), accumulate(map(len, texts), initial=start), texts))


def unnested(outer: Draft) -> Iterator[Draft]:
    """A design and, if it lacks its brace, the later designs that were parsed as its entries."""
    pending = [outer]
    while pending:
        yield (first := pending.pop())
        if first.end is None:
            indent = _indent(first)
            pending += (each for each in reversed(first.entries) if _indent(each) <= indent)
            first.entries = [each for each in first.entries if _indent(each) > indent]


def _indent(design: Draft) -> int:
    return design.source.position(design.start)[1]


def start_of(token: Token) -> int:
    return token.start_pos or 0


def span_of(source: Source, token: Token) -> Span:
    return Span(source, start_of(token), start_of(token) + len(token.rstrip()))
