"""A text's colors: the parser's words, and the comments between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from vdesign.base.source import Source, Span
from vdesign.syntax.files import Word

_CLASSES = {
    "class": ("TITLE",),
    "decorator": ("CITATION",),
    "number": ("NUMBER", "DOLLAR"),
    "operator": ("CARET", "COMPARISON", "EQUAL", "MINUS", "OPERATOR", "PLUS", "TIMES"),
    "string": ("STRING",),
    "type": ("UNIT", "PER_UNIT", "INCH", "IN_UNIT"),
    "variable": ("WORD",),
    "keyword": ("KIND", "OVER"),
}
LEGEND = [*_CLASSES, "comment", "enumMember", "property"]

_BY_TYPE = {type_: name for name, types in _CLASSES.items() for type_ in types}
_COMMENT = re.compile(r"#.*")
_LINE = re.compile(r"\S.*")


def classified(source: Source, words: Iterable[Word]) -> Iterator[tuple[Span, str]]:
    """The stretches that have a color, in order, each with its name in LEGEND."""
    done, end = 0, Word("", Span(source, len(source.text), len(source.text)))
    for word in (*words, end):
        if word.span.start >= done or word is end:  # Recovery may read a stretch in two ways.
            comments = _COMMENT.finditer(source.text, done, word.span.start)
            yield from ((Span(source, *each.span()), "comment") for each in comments)
            yield from ((span, name) for span, name in _parts(word) if span.text)
            done = word.span.end


def _parts(word: Word) -> Iterator[tuple[Span, str]]:
    if word.type == "FIELD":
        yield from ((word.line.name, "property"), (word.line.value, _value_class(word.line.value)))
    elif word.type == "CLAUSE":
        yield word.line.name, "keyword"
    elif word.type == "LONG_STRING":  # A token may not span lines.
        lines = _LINE.finditer(word.span.text)
        yield from ((word.span.within(*line.span()), "string") for line in lines)
    elif word.type in _BY_TYPE:
        yield word.span, _BY_TYPE[word.type]
    elif word.type != "STRAY" and word.span.text.isalpha():
        yield word.span, "keyword"


def _value_class(value: Span) -> str:
    first = value.text[:1]
    return "string" if first in '"“„' else "enumMember" if first.isalpha() else "number"
