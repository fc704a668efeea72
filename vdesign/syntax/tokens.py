"""The parser's own tokens, punctuation included, for tools that work on the text as written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lark.utils import TextSlice

from vdesign.source import Source, Span
from vdesign.syntax.designs import Line, span_of, start_of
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


def words(source: Source, start: int = 0) -> Iterator[Word]:
    """From the start of a statement on. Raises `UnexpectedInput` on reaching a syntax error."""
    text = TextSlice(source.text, start, len(source.text))
    for token in parser("file").parse_interactive(text).iter_parse():
        at = start_of(token)
        if token.type in DESIGN_LINES:
            yield Word(token.type, Line(source, at, token.value).span)
        elif token.type in ("_OPEN", "CLOSE"):
            yield Word(token.type, Span(source, at, at + 1))
        elif token.type == END:
            yield Word(token.type, Span(source, at, at))
        else:
            yield Word(token.type, span_of(source, token))
