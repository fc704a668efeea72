"""How each token is spelled and spaced, whatever the rulebook."""

from __future__ import annotations

from vdesign.design.clauses import keyword
from vdesign.syntax.designs import Line
from vdesign.syntax.files import spoken
from vdesign.syntax.read_expressions import operator
from vdesign.syntax.tokens import CLOSERS, OPENERS, Word

RULER = "|---|"

_VERBATIM = ("WORD", "UNIT", "PER_UNIT", "KIND", "LONG_STRING")
_OPERANDS = (
    *_VERBATIM,
    "NUMBER",
    "INCH",
    "IN_UNIT",
    "STRING",
    "RIGHT",
    "RBRACE",
    "NONE",
    "YES",
    "NO",
)
_NO_SPACE_BEFORE = ("COMMA", "_LAST_COMMA", "COLON", "DOT", "RIGHT", "OPTIONAL", "PER_UNIT")
_NO_SPACE_AFTER = ("DOT", "LEFT", "DOLLAR")


def spelled(word: Word) -> str:
    text = word.span.text
    match word.type:
        case "FIELD" | "CLAUSE":
            return design_line(word.line)
        case "STRING" | "TITLE":
            return f'"{text[1:-1]}"'
        case "CITATION":
            return f"[{', '.join(part.strip() for part in text[1:-1].split(','))}]"
        case "IN_UNIT":
            return f"in {text.split()[-1]}"
        case "TABLE_RULE":
            return RULER
        case "OPERATOR":
            return operator(text).replace("*", "x")
    return text if word.type in _VERBATIM else operator(text)


def design_line(line: Line, name: str | None = None, value: str | None = None) -> str:
    """A line of a design, with its own name and value unless others are given."""
    head = f"{name or spoken(line.name)}:"
    if line.is_clause:
        head = keyword(line)
    return f"{head} {value or line.value.text}".rstrip()


def space_between(before_left: str, left: str, right: str) -> str:
    """What separates two tokens on a line, by their types and that of the one before them."""
    is_tight = (
        right in _NO_SPACE_BEFORE
        or left in _NO_SPACE_AFTER
        or (left, right) == ("WORD", "LEFT")
        or (left in ("MINUS", "PLUS") and before_left not in _OPERANDS)
        or (left in OPENERS and right in CLOSERS)
    )
    return "" if is_tight else " "
