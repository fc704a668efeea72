"""The canonical text of a file. It has the same comments and gives the same results.

A design has one input or entry a line, and an entry may keep its own on one. In rules, the author
decides where a formula breaks and which cells share a line; only the indentation and spacing
are ours.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby, pairwise, zip_longest

from attrs import Factory, define

from vdesign.base.diagnostics import Problems
from vdesign.base.source import Source, Span
from vdesign.base.tables import width
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.design.binding import stray
from vdesign.editing.spelling import RULER, VERBATIM, respellings, spelled
from vdesign.syntax.files import CLOSERS, DESIGN_LINES, END, OPENERS, Word, words
from vdesign.syntax.parsers import parser
from vdesign.syntax.reader import read_declarations

_INDENT = "  "
_IN_DESIGN = (*DESIGN_LINES, "KIND")
_LITERALS = ("NUMBER", "INCH", "IN_UNIT", "STRING", "NONE", "YES", "NO")
_OPERANDS = (*VERBATIM, *_LITERALS, "RIGHT", "RBRACE")  # the tokens that may end an operand
_NO_SPACE_BEFORE = ("COMMA", "_LAST_COMMA", "COLON", "DOT", "RIGHT", "OPTIONAL", "PER_UNIT")
_NO_SPACE_AFTER = ("DOT", "LEFT", "DOLLAR")


def formatted(catalog: Catalog, module: Module) -> str:
    """Refuses a file with syntax errors. Names that the rules do not know keep their spelling."""
    _refuse_syntax_errors(module)
    layout = _Layout(module.file.source, respellings(catalog, module))
    for statement in _statements(module.file.source):
        layout.add(statement)
    return "".join(f"{line}\n" for line in _aligned(layout.finish()))


def _refuse_syntax_errors(module: Module) -> None:
    problems = Problems(module.file.diagnostics)
    for draft in module.file.drafts:
        if draft.end is None:
            problems += module.heading_problems(draft)
        else:
            lines = (line for each in (draft, *draft.entries) for line in each.strays)
            problems += (stray(line)[0] for line in lines)
    with problems:
        read_declarations(module.file)
    problems.raise_if_any()


@define
class _OutputLine:
    """One line of the result. A line of a pipe table has a further cell after each bar."""

    depth: int = 0
    cells: list[str] = Factory(lambda: [""])
    comment: str = ""


@define
class _Bracket:
    depth: int  # the indent of the closing bracket
    is_broken: bool  # whether its braces stand on different lines
    statement: int = 0  # the indent of the current statement inside
    awaited: int = 0  # how many `cases` inside have yet to reach their `{`


def _statements(source: Source) -> Iterator[list[Word]]:
    statement: list[Word] = []
    depth = 0
    for word in words(source):
        depth += (word.type in OPENERS) - (word.type in CLOSERS)
        if depth or word.type != END:
            statement.append(word)
        if not depth and word.type in (END, "CLOSE"):
            yield statement
            statement = []
    if statement:
        yield statement


@cache
def _statement_end() -> re.Pattern[str]:
    return re.compile(parser("file").get_terminal(END).pattern.to_regexp(), re.IGNORECASE)


class _Layout:
    """Breaks tokens into indented lines. `respellings` replaces them by offset; "" drops one."""

    def __init__(self, source: Source, respellings: Mapping[int, str]) -> None:
        self._source, self._respellings = source, respellings
        self._rows: list[_OutputLine] = []
        self._brackets = [_Bracket(-1, is_broken=True)]
        self._last = self._before_last = Word(END, Span(source, 0, 0))

    def add(self, statement: list[Word]) -> None:
        broken = _broken_braces(statement)
        self._begin(statement[0], is_block=statement[-1].type in CLOSERS)
        self._write(statement[0], is_broken=False)
        for previous, word in pairwise(statement):
            if word.type != END:
                self._separate(word, previous.type in (END, *OPENERS) or word.type in _IN_DESIGN)
                self._write(word, word.span.start in broken)

    def finish(self) -> list[_OutputLine]:
        gap = [*self._gap(len(self._source.text)), ""]
        self._break(gap, 0, set_apart=self._last.type in CLOSERS)
        self._drop_blank()
        return self._rows

    def _begin(self, word: Word, is_block: bool) -> None:
        """A blank line sets each design and definition apart, with the comments above it."""
        gap = self._gap(word.span.start)
        set_apart = self._last.type in CLOSERS or (is_block and all(gap[1:-1]))
        self._keep_semicolon(word)
        self._break(gap, 0, set_apart)
        self._rows.append(_OutputLine())

    def _separate(self, word: Word, is_first: bool) -> None:
        """Write the space or line break before a word. `is_first` if it starts a member."""
        gap, bracket = self._gap(word.span.start), self._brackets[-1]
        closes, opens_member = word.type in CLOSERS, is_first and word.type not in CLOSERS
        at_edge = closes or self._last.type in OPENERS
        if word.type in (*OPENERS, "_LIKE", "TITLE") or (closes and self._last.type in OPENERS):
            breaks = any(gap)  # Only a comment keeps these apart.
        else:
            breaks = len(gap) > 1 or (bracket.is_broken and (at_edge or word.type in _IN_DESIGN))
        if not breaks:
            parted = opens_member and not at_edge
            if self._respellings.get(word.span.start) != "":
                space = _space_between(self._before_last.type, self._last.type, word.type)
                is_dice = (self._last.type, word.type, word.span.text) == ("NUMBER", "UNIT", "d")
                self._rows[-1].cells[-1] += "; " if parted else space * (not is_dice)
            return
        depth = bracket.depth + 1 if is_first or closes else bracket.statement + 1
        if opens_member and not at_edge and word.type not in _IN_DESIGN:
            self._keep_semicolon(word)
        self._break(gap, depth, set_apart=False)
        if not opens_member:
            self._drop_blank()
        self._rows.append(_OutputLine(bracket.depth if closes or word.type == "RIGHT" else depth))

    def _write(self, word: Word, is_broken: bool) -> None:
        row, bracket = self._rows[-1], self._brackets[-1]
        if word.type == "BAR" and not row.cells[0]:
            row.cells.append("")
        else:
            text = self._respellings.get(word.span.start)
            row.cells[-1] += spelled(word) if text is None else text
        if word.type == "LONG_STRING":
            row.cells[-1], *rest = row.cells[-1].split("\n")
            row.cells[-1] = row.cells[-1].rstrip()
            self._rows += (_OutputLine(bracket.statement + 1, [line.strip()]) for line in rest)
        elif word.type == "CASES":
            bracket.awaited += 1
        elif word.type in OPENERS:
            # The arms of `cases` hang from its line, and any other block from its statement.
            depth = row.depth if bracket.awaited else bracket.statement
            bracket.awaited = max(0, bracket.awaited - 1)
            self._brackets.append(_Bracket(depth, is_broken, depth + 1))
        elif word.type == "LEFT":
            self._brackets.append(_Bracket(row.depth, False, row.depth))
        elif word.type in (*CLOSERS, "RIGHT"):
            self._brackets.pop()
        self._before_last, self._last = self._last, word

    def _gap(self, end: int) -> list[str]:
        """The comment, or "", of each line between the last word and an offset."""
        lines = self._source.text[self._last.span.end : end].split("\n")
        gap = [line[line.index("#") :].rstrip() if "#" in line else "" for line in lines]
        return gap if self._rows else ["", *gap]

    def _break(self, gap: list[str], depth: int, set_apart: bool) -> None:
        """End the line, and copy the comments that follow with at most one blank line in a row."""
        trailing, *below = gap
        if trailing:
            self._rows[-1].comment = trailing
        blank_allowed = bool(self._rows) and self._last.type not in OPENERS
        for comment in [""] * set_apart + below[:-1]:
            if comment or blank_allowed:
                self._rows.append(_OutputLine(depth, comment=comment))
            blank_allowed = bool(comment)

    def _drop_blank(self) -> None:
        if self._rows and self._rows[-1].cells == [""] and not self._rows[-1].comment:
            self._rows.pop()

    def _keep_semicolon(self, word: Word) -> None:
        """A line break alone does not end a statement if the next line could continue it."""
        following = self._source.text[word.span.start : word.span.end + 100]
        if (
            self._rows
            and self._last.type != "CLOSE"
            and not _statement_end().match(f"\n{following}")
        ):
            self._rows[-1].cells[-1] += ";"


def _broken_braces(statement: list[Word]) -> set[int]:
    """The offset of each `{` whose block takes several lines."""
    broken, open_ = set(), []
    for word in statement:
        if word.type in OPENERS:
            open_.append(word.span)
        elif word.type in CLOSERS:
            opener = open_.pop()
            if (word.type == "CLOSE" and not open_) or opener.line != word.span.line:
                broken.add(opener.start)
    return broken


def _space_between(before_left: str, left: str, right: str) -> str:
    """The space, if any, between two tokens, by their types and that of the token before."""
    is_tight = (
        right in _NO_SPACE_BEFORE
        or left in _NO_SPACE_AFTER
        or (left, right) == ("WORD", "LEFT")
        or (left in ("MINUS", "PLUS") and before_left not in _OPERANDS)
        or (left in OPENERS and right in CLOSERS)
    )
    return "" if is_tight else " "


def _aligned(rows: list[_OutputLine]) -> Iterator[str]:
    """Line up the columns of pipe tables, and the comments at the ends of neighbouring lines."""
    code = (text for section in _sections(rows) for text in _code(section))
    lines = zip(code, (row.comment for row in rows), strict=True)
    for has_both, run in groupby(lines, lambda line: bool(line[0].strip() and line[1])):
        pairs = list(run)
        column = max(width(text) for text, _ in pairs) + 2 if has_both else 0
        yield from ((_padded(text, column) + comment).rstrip() for text, comment in pairs)


def _sections(rows: list[_OutputLine]) -> Iterator[list[_OutputLine]]:
    """Cut before each table's header, so that a section has one table at most."""
    filled = [index for index, row in enumerate(rows) if row.cells != [""]]
    headers = [above for above, below in pairwise(filled) if rows[below].cells == [RULER]]
    return (rows[start:end] for start, end in pairwise([0, *headers, len(rows)]))


def _code(section: list[_OutputLine]) -> Iterator[str]:
    # The text after a row's last bar is no column. It is empty unless the row is left open.
    table = ([width(cell.strip()) for cell in row.cells[1:-1]] for row in section)
    sizes = [max(1, *column) for column in zip_longest(*filter(None, table), fillvalue=0)]
    for row in section:
        text, *cells = row.cells
        if text == RULER and sizes:
            text = "|" + "".join(f"-{'-' * size}-|" for size in sizes)
        elif cells:
            closed = zip(cells[:-1], sizes, strict=False)
            text = "".join(f"| {_padded(cell.strip(), size)} " for cell, size in closed)
            text += f"|{cells[-1]}"
        yield _INDENT * row.depth + text


def _padded(text: str, size: int) -> str:
    return text + " " * (size - width(text))
