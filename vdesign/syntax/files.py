"""Parse a file, going on past syntax errors so that one run reports them all.

Rules stay as Lark trees, which `reader` turns into declarations. A run whose rules are cached never
looks inside them. Tools that work on the text as written read its `words`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import NamedTuple

from attrs import Factory, define
from lark import Lark, Token, Transformer, Tree, UnexpectedInput
from lark.utils import TextSlice

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Source, Span
from vdesign.syntax.designs import Draft, Line, bare_draft, draft, span_of, start_of, unnested
from vdesign.syntax.parsers import parser

# Types of token.
DESIGN_LINES = ("FIELD", "CLAUSE", "STRAY")
OPENERS = ("LBRACE", "_OPEN")
CLOSERS = ("RBRACE", "CLOSE")
END = "_END"

_source: ContextVar[Source] = ContextVar("source")


class Switch(NamedTuple):
    """`with PATCH` or `without PATCH`. It has no span if the caller, not a file, asked for it."""

    patch: str
    on: bool
    span: Span | None = None


@define(eq=False)
class File:
    source: Source
    # Its `rulebook` lines. A campaign's house file may have several, to name its games.
    choices: list[Span] = Factory(list)
    switch_lines: list[Tree[Token]] = Factory(list)
    switches: list[Switch] = Factory(list)
    imports: list[Span] = Factory(list)
    drafts: list[Draft] = Factory(list)
    definitions: list[Tree[Token]] = Factory(list)
    diagnostics: list[Diagnostic] = Factory(list)
    # Where parsing went on after each syntax error, in the text with the faulty part blanked.
    resumptions: list[tuple[str, int]] = Factory(list)
    lost_designs: bool = False  # A syntax error hides a design.
    lost_rules: bool = False  # A syntax error hides something that decides the rules.

    @property
    def rulebook(self) -> Span | None:
        return self.choices[0] if self.choices else None


class _Drafts(Transformer[Token, Tree[Token]]):
    """Makes each design as the parser reaches its end, so that its tokens are freed at once."""

    def design(self, tokens: list[Token]) -> Draft:
        return draft(_source.get(), tokens)

    inner_design = design


_DRAFTS = _Drafts()


def full_parser() -> Lark:
    return parser("file", "expression", transformer=_DRAFTS)


def parse_file(source: Source) -> File:
    file = File(source)
    _parse(file)
    if len(file.choices) > 1 and (file.drafts or file.lost_designs):
        message = f"this file has already chosen the rulebook {file.choices[0].text}"
        hint = "a file has one rulebook: move the other designs to a file of their own"
        file.diagnostics.append(Diagnostic("repeated-rulebook", message, file.choices[1], hint))
        file.lost_rules = True
    books = [each for each in file.definitions if each.data == "rulebook"]
    if len(books) == 1 and not (file.drafts and file.choices):
        # Beside the one rulebook of a house file, a switch is meant for the whole campaign.
        block = books[0].children[-1]
        assert isinstance(block, Tree)
        block.children += file.switch_lines
    else:
        file.switches = [s for line in file.switch_lines for s in switches_of(source, line)]
    return file


def _parse(file: File) -> None:
    source = file.source
    text, done = source.text + "\n", 0
    if "\0" in text:
        hint, whole = "save it as plain text, encoded as UTF-8", Span(source, 0, 0)
        file.diagnostics.append(Diagnostic("not-text", "this is not text", whole, hint))
        file.lost_rules = True
        return
    with suppress(UnexpectedInput):
        _read(file, text, done, plain=True)
        return
    while True:
        try:
            _read(file, text, done)
            return
        except UnexpectedInput as error:
            from vdesign.syntax.recovery import recover

            recovery = recover(source, text, error)
        # The statement before the error may be whole, and lack only the end of its line.
        _read(file, text[: recovery.statement] + "\n", done)
        file.diagnostics.append(recovery.diagnostic)
        file.lost_designs |= recovery.in_design
        file.lost_rules |= not recovery.in_design
        text, done = recovery.text, recovery.resume
        file.resumptions.append((text, done))
        if len(file.diagnostics) >= limits.SYNTAX_ERRORS:
            message = f"gave up on this file after {limits.SYNTAX_ERRORS} syntax errors"
            file.diagnostics.append(Diagnostic("limit", message, Span(source, done, done)))
            return


def _read(file: File, text: str, start: int, plain: bool = False) -> None:
    """Add the statements of `text[start:]` to the file, or raise and add none."""
    reset = _source.set(file.source)
    try:
        rest = TextSlice(text, start, len(text))
        if plain:
            tree = parser("plain_file", transformer=_DRAFTS).parse(rest)
        else:
            tree = full_parser().parse(rest, "file")
    finally:
        _source.reset(reset)
    statement: object
    for statement in tree.children:
        if isinstance(statement, Draft):
            file.drafts += (statement,) if statement.end else unnested(statement)
        elif isinstance(statement, Token):
            file.drafts.append(bare_draft(file.source, statement))
        elif isinstance(statement, Tree):
            _add(file, statement)


def _add(file: File, statement: Tree[Token]) -> None:
    first = statement.children[0]
    if statement.data == "switch":
        file.switch_lines.append(statement)
    elif statement.data == "import_":
        file.imports.append(phrase_span(file.source, first))
    elif statement.data == "rulebook_choice":
        file.choices.append(phrase_span(file.source, first))
    elif problem := _overlong(file.source, statement):
        file.diagnostics.append(problem)
        file.lost_rules = True
    else:
        file.definitions.append(statement)


def _overlong(source: Source, definition: Tree[Token]) -> Diagnostic | None:
    """Names and labels are printed on sheets, where a vast one would take vast memory."""
    for tree in definition.iter_subtrees():
        is_name = tree.data == "phrase"
        most = limits.NAME_LENGTH if is_name else limits.VALUE_LENGTH
        for each in [tree] if is_name else (t for t in tree.children if isinstance(t, Token)):
            if (span := phrase_span(source, each)).end - span.start > most:
                what = "a name" if is_name else "text"
                return Diagnostic("limit", f"{what} may have {most:,} characters", span)
    return None


def switches_of(source: Source, statement: Tree[Token]) -> list[Switch]:
    keyword, names = statement.children
    assert isinstance(keyword, Token) and isinstance(names, Tree)
    spans = (phrase_span(source, name) for name in names.children)
    return [Switch(spoken(span), keyword.type == "WITH", span) for span in spans]


def phrase_span(source: Source, branch: Tree[Token] | Token) -> Span:
    """From the first token of a branch to its last."""
    last = _edge(branch, -1)
    return Span(source, start_of(_edge(branch, 1)), start_of(last) + len(last.rstrip()))


def _edge(branch: Tree[Token] | Token, direction: int) -> Token:
    pending = [branch]
    while isinstance(branch := pending.pop(), Tree):
        pending += filter(None, branch.children[::-direction])
    return branch


def spoken(span: Span) -> str:
    """The text of a span on one line, with single spaces."""
    return re.sub(r"\s+", " ", span.text)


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
