"""Turn a parser error into one message, and find where parsing can go on."""

from __future__ import annotations

import re
from typing import NamedTuple

from lark import Token, UnexpectedInput, UnexpectedToken
from lark.exceptions import UnexpectedCharacters

from vdesign.base.diagnostics import Diagnostic, suggest
from vdesign.base.names import closest, excerpt, listing
from vdesign.base.source import Source, Span
from vdesign.syntax.designs import start_of

_KEYWORDS = "rulebook", "with", "without", "import", "patch", "kind", "part", "erratum", "editorial"
# A keyword, a kind and a quoted name, or a design whose name lacks its quotes.
_STATEMENT = (
    r"(?!(?:add|replace|remove)\b)"
    rf"(?:(?:{'|'.join(_KEYWORDS)})\b|\w[\w-]*[^\S\n]*[\"“”„]|\w[^\n:{{]*\{{)"
)
_DESIGN_HEAD = re.compile(r"[\w-]+\s*[\"“”„]")
_MEMBER = re.compile(r"(?:\s|#.*)*+(\S)")
_FOUND = re.compile(r"[\w-]+|\S")
_SPOKEN = {
    "_END": "the end of the line",
    "CITATION": "a [citation]",
    "COLON": "`:`",
    "COMMA": "`,`",
    "EQUAL": "`=`",
    "LBRACE": "`{`",
    "NUMBER": "a value",
    "OPERATOR": "`x`, `/`, `+`, `-`, `at least` or `at most`",
    "RBRACE": "`}`",
    "RIGHT": "`)`",
    "STRING": "text in double quotes",
    "TITLE": "a name in double quotes",
    "UNIT": "a unit or type",
    "WORD": "a name",
    "_OPEN": "`{`",
}
_SILENT = {"BAR", "IN_UNIT", "LONG_STRING", "DOT", "LEFT", "OPTIONAL", "TABLE_RULE", "$END"}
_WITHIN_VALUE = {"AND", "CARET", "COMPARISON", "IN", "INCH", "IS", "MINUS", "NOT", "OR", "PLUS"}
_WITHIN_VALUE |= {"EQUAL", "PER_UNIT", "TIMES", "UNIT", "WORD"}
_UNNAMED_CHECK = r"^\s*(require|warn|note)\b[^:]*$"
# Common slips: a line up to the error, a token that would have been accepted, and a hint.
_SLIPS = (
    (r"^\s*(rulebook|with|without)\s*[:=\"“]", "WORD", "write the name bare: `rulebook ve2`"),
    (r"\brequire\b.*\}$", "ELSE", 'say what is wrong: add `else "a message"`'),
    (r"\bany \w+\s*:$", "OR", "put parentheses around `any ...: ...`"),
    (r"%$", "_END", "write a percentage as a factor: `x 1.1` adds 10%"),
    (r"\brow\b.*\{.*,$", "_END", "put `;` between the cells of a row"),
    (r"^\s*add\b[^{]*=$", "COLON", "a modifier follows a colon: `add gun.cost.NAME: + $200`"),
    (r"\bif\b", "WHEN", "a condition follows `when`, not `if`"),
    (r"\b(require|warn|note|stat|rule|input)$", "NEEDS", "put it inside `add gun { ... }`"),
    (r"\b(add|replace|remove)$", "PATCH", "put it inside `patch NAME { ... }`"),
    (_UNNAMED_CHECK, "COLON", "give it a name and a colon: `require NAME: ...`"),
    (_UNNAMED_CHECK, "WORD", "give it a name and a colon: `require NAME: ...`"),
)


class Recovery(NamedTuple):
    diagnostic: Diagnostic
    statement: int  # where the faulty statement starts; all before it is sound
    in_design: bool
    text: str  # the text to go on with: the same, or with the faulty line blanked
    resume: int


def recover(source: Source, text: str, error: UnexpectedInput) -> Recovery:
    at = _offset(text, error)
    unfinished = [value for value in error.state.value_stack if isinstance(value, Token)]
    braces = [token for token in unfinished if token.type == "LBRACE"]
    if not unfinished or (unfinished[-1].type in ("CLOSE", "_END") and not braces):
        diagnostic, in_design = _stray_statement(source, text, at)
        return Recovery(diagnostic, at, in_design, text, _next_statement(text, at, at))

    statement = start_of(unfinished[0])
    following = _next_statement(text, statement, statement)
    if braces and following <= at:
        brace = Span(source, start_of(braces[-1]), start_of(braces[-1]) + 1)
        unclosed = Diagnostic("unclosed-brace", "this `{` is never closed", brace, "add a `}`")
        return Recovery(unclosed, statement, False, text, following)

    diagnostic = unexpected(source, text, error)
    if braces and (mended := _without_member(text, unfinished, at)):
        return Recovery(diagnostic, statement, False, mended, statement)
    in_design = unfinished[0].type == "KIND"
    return Recovery(diagnostic, statement, in_design, text, _next_statement(text, statement, at))


def _without_member(text: str, unfinished: list[Token], at: int) -> str | None:
    """The text with the faulty member of a block blanked, if its indentation shows its extent."""
    opener = next(token for token in reversed(unfinished) if token.type in ("LBRACE", "_END"))
    member = _MEMBER.match(text, start_of(opener) + len(opener))
    if not member or member.start(1) > at:
        return None
    start = member.start(1)
    indent = start - text.rfind("\n", 0, start) - 1
    outdented = re.compile(rf"\n[^\S\n]{{0,{indent}}}(\S)").search(text, at)
    if not outdented:
        return None
    end = outdented.start()
    if text.count("{", start, end) > text.count("}", start, end) and outdented[1] == "}":
        end = text.index("\n", outdented.end())
    if text.count("{", start, end) != text.count("}", start, end):
        return None
    return text[:start] + " " * (end - start) + text[end:]


def unexpected(source: Source, text: str, error: UnexpectedInput) -> Diagnostic:
    """Report the token found, and the tokens that the grammar would have accepted there."""
    at = _offset(text, error)
    found = _FOUND.match(text, at)
    span = Span(source, at, found.end() if found else at)
    accepted: set[str] = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    if "NUMBER" in accepted:
        accepted = {"NUMBER"}
    elif "TIMES" in accepted or "PLUS" in accepted:
        accepted -= _WITHIN_VALUE
    keywords = sorted(name.strip("_").lower() for name in accepted - _SPOKEN.keys() - _SILENT)
    expected = [f"`{word}`" for word in keywords]
    expected += sorted(_SPOKEN[name] for name in accepted & _SPOKEN.keys())
    message = f"did not expect `{excerpt(found[0])}` here" if found else "this line ends too soon"
    line = text[text.rfind("\n", 0, at) + 1 : span.end]
    for slip, wanted, hint in _SLIPS:
        if wanted in accepted and re.search(slip, line, re.IGNORECASE):
            return Diagnostic("syntax", message, span, hint)
    if found and (keyword := closest(found[0], keywords)):
        return Diagnostic("syntax", message, span, suggest(span, keyword))
    return Diagnostic("syntax", message, span, f"expected {listing(expected or ['more'], 'or')}")


def _offset(text: str, error: UnexpectedInput) -> int:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return len(text) - 1
    assert isinstance(error, UnexpectedToken | UnexpectedCharacters)
    return error.pos_in_stream or 0


def _stray_statement(source: Source, text: str, at: int) -> tuple[Diagnostic, bool]:
    """Say why a line cannot start a statement, and whether it was meant for a design."""
    line = text[at : text.index("\n", at)].rstrip()
    found = _FOUND.match(line)
    word = found[0] if found else line
    span = Span(source, at, at + len(word))
    message = f"did not expect `{excerpt(word)}` here"
    if word.casefold() not in _KEYWORDS and (keyword := closest(word, _KEYWORDS)):
        return Diagnostic("syntax", message, span, suggest(span, keyword)), False
    span = Span(source, at, at + len(line))
    hint = 'a design starts like this: gun "Name" {'
    if word == "}":
        message, hint = "this `}` closes nothing", "remove it, or look for a `}` too many above"
    elif line.startswith(("//", "/*", "--")):
        hint = "a comment starts with #"
    elif _DESIGN_HEAD.match(line) and len(re.findall('["“”„]', line)) % 2:
        message = "this design's name has no closing quote"
    elif _DESIGN_HEAD.match(line):
        message = "this design's name is not followed by `{`"
    elif "{" in line and word[:1].isalpha():
        message = "a design needs a kind, then a name in double quotes"
    elif ":" in line:
        message = "this line is outside any design"
    return Diagnostic("syntax", message, span, hint), True


def _next_statement(text: str, statement: int, after: int) -> int:
    """The first later line that looks like a statement and is indented no more than this one."""
    indent = statement - text.rfind("\n", 0, statement) - 1
    found = re.compile(rf"\n[^\S\n]{{0,{indent}}}(?={_STATEMENT})", re.I).search(text, after)
    return found.end() if found else len(text) - 1
