"""The parser's own tokens, punctuation included, for tools that work on the text as written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lark import Token, UnexpectedInput
from lark.utils import TextSlice

from vdesign.base import limits
from vdesign.base.source import Source, Span
from vdesign.syntax.designs import Line, span_of, start_of
from vdesign.syntax.parsers import parser
from vdesign.syntax.recovery import recover

DESIGN_LINES = ("FIELD", "CLAUSE", "STRAY")
OPENERS = ("LBRACE", "_OPEN")
CLOSERS = ("RBRACE", "CLOSE")
END = "_END"


class Word(NamedTuple):
    """A token, less the padding that it swallows. Only space, `;` and comments lie between two."""

    type: str
    span: Span

    @property
    def line(self) -> Line:
        """The line of a design that this is."""
        return Line(self.span.source, self.span.start, self.span.text, self.type == "CLAUSE")


def words(source: Source) -> Iterator[Word]:
    """The words of a file that has no syntax errors."""
    return (_word(source, token) for token in _tokens(source.text, 0))


def legible_words(source: Source) -> list[Word]:
    """The words of a half-written file, less those that a syntax error hides."""
    found: dict[int, Word] = {}
    text, done = source.text + "\n", 0
    for _ in range(limits.SYNTAX_ERRORS):
        try:
            for token in _tokens(text, done):
                found[start_of(token)] = _word(source, token)
            break
        except UnexpectedInput as error:
            recovery = recover(source, text, error)
            text, done = recovery.text, recovery.resume
    return [found[start] for start in sorted(found)]


def _tokens(text: str, start: int) -> Iterator[Token]:
    rest = TextSlice(text, start, len(text))
    parsing = parser("file").parse_interactive(rest)
    try:
        yield from parsing.iter_parse()
    except UnexpectedInput as error:
        error.interactive_parser = parsing  # Only `parse` fills this in.
        raise


def _word(source: Source, token: Token) -> Word:
    at = start_of(token)
    if token.type in DESIGN_LINES:
        return Word(token.type, Line(source, at, token.value).span)
    if token.type in ("_OPEN", "CLOSE", END):
        return Word(token.type, Span(source, at, at + (token.type != END)))
    return Word(token.type, span_of(source, token))
