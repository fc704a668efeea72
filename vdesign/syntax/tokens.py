"""The parser's own tokens, punctuation included, for tools that work on the text as written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lark import Token, UnexpectedInput
from lark.utils import TextSlice

from vdesign.base.source import Source, Span
from vdesign.syntax.designs import Line, span_of, start_of
from vdesign.syntax.files import File
from vdesign.syntax.parsers import parser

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


def legible_words(file: File) -> list[Word]:
    """The words of a half-written file, less those that a syntax error hides."""
    found: dict[int, Word] = {}
    for text, start in [(file.source.text + "\n", 0), *file.resumptions]:
        with suppress(UnexpectedInput):
            for token in _tokens(text, start):
                found[start_of(token)] = _word(file.source, token)
    return [found[start] for start in sorted(found)]


def _tokens(text: str, start: int) -> Iterator[Token]:
    return parser("file").parse_interactive(TextSlice(text, start, len(text))).iter_parse()


def _word(source: Source, token: Token) -> Word:
    at = start_of(token)
    if token.type in DESIGN_LINES:
        return Word(token.type, Line(source, at, token.value).span)
    if token.type in ("_OPEN", "CLOSE", END):
        return Word(token.type, Span(source, at, at + (token.type != END)))
    return Word(token.type, span_of(source, token))
