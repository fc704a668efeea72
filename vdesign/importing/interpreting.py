"""Read a record as one kind: what its cells claim about each input and stat.

Claims become the lines of a design, in which a cell is always a value and never syntax.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import with_unit
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.base.tables import OVERRIDDEN
from vdesign.design.clauses import Pick
from vdesign.design.measures import is_numeric
from vdesign.design.reading import find_row
from vdesign.design.settings import COMMON, DESCRIPTION, GM_NOTES, GM_ONLY, OVERRIDE, TAGS
from vdesign.importing import records
from vdesign.importing.documents import Snippet
from vdesign.importing.records import NOTES, SUMMARY, Record
from vdesign.importing.wording import Statement, Wording, is_figure
from vdesign.runtime.program import Input, Stat
from vdesign.syntax.designs import Line
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import may_be_open

_BADGE = "GM only"
_COMMON = {key(name): name for name in COMMON if name != DESCRIPTION}
_SYNTAX = re.compile(r"""[;#{}"“”„\\]""")
_CONDITION_SYNTAX = re.compile(r"[<>=≤≥≠±]|\+/?-|\bfor\b|,$", re.IGNORECASE)
_INCH_MARK = re.compile(r"""(?<=[0-9])["”″]$""")
_LIST = re.compile(r"\s*(?:[,;/+&]|\band\b)\s*")
_BARE = re.compile(r"[-+−–]?[0-9.,/ ]*[0-9](?:[eE][-+]?[0-9]+)?")
_CALIBER = re.compile(r"0?\.[0-9]{2,3}")
_STATED = re.compile(r"(\w+): ([^.:(]+?)(?: \([^.]*\))?\.")
# A spreadsheet makes a date of the rate of fire `1/6`.
_DATE = re.compile(r"[0-9]{4}-(?:01-([0-9]{2})|([0-9]{2})-01)|([0-9]{1,2})-Jan|Jan-([0-9]{2})")


class Claim(NamedTuple):
    """A statement, and the cell that makes it."""

    subject: Input | Stat
    values: tuple[str, ...]
    cell: Snippet
    is_hint: bool = False  # It guides recovery, but is not reported if it is missed.

    def field(self) -> Line:
        sort, text = self.subject.form.sort, self.values[0]
        if sort in ("list", "lines"):
            value = ", ".join(map(_literal, _items(self.subject, text))) or quote(text)
        else:
            is_free_text = sort == "design" or (sort == "text" and ":" in text)
            value = quote(text) if is_free_text else _literal(text)
        return line_at(self.cell.span, f"{self.subject.name}: {value}")

    @property
    def condition(self) -> str:
        return f"{self.subject.name} = {_literal(self.values[0], _CONDITION_SYNTAX)}"

    def clause(self, round_: str | None = None, keyword: str = "expect") -> Line:
        line = f" for {_literal(round_, _CONDITION_SYNTAX)}" if round_ else ""
        return line_at(self.cell.span, f"{keyword} {self.condition}{line}", is_clause=True)


Claims = dict[str, Claim]  # by the name of the subject


def line_at(origin: Span, text: str, is_clause: bool = False) -> Line:
    """A line of a design, whose problems are reported at the cell that it is made from."""
    return Line(Pick("", text, origin), 0, text, is_clause)


def _literal(text: str, also: re.Pattern[str] = _SYNTAX) -> str:
    """Quote a value that could be taken for a comment, a range, or the end of a line."""
    text = _INCH_MARK.sub(" in", text)
    return quote(text) if _SYNTAX.search(text) or also.search(text) or may_be_open(text) else text


def _items(subject: Input | Stat, text: str) -> list[str]:
    """The names in a list, unless the whole text is one."""
    is_one = subject.form.choice and find_row(subject.form.choice, text, ()) is not None
    return [text] if is_one else list(filter(None, _LIST.split(text)))


class Interpretation:
    def __init__(self, wording: Wording, record: Record) -> None:
        self.wording, self.kind, self.record = wording, wording.kind, record
        self.given: Claims = {}
        self.implied: Claims = {}  # by words that may be only a name
        self.twofold: Claims = {}  # figures that may be inputs, as RoF is for some guns
        self.figures: list[Claims] = []  # for each row
        self.rounds: list[str | None] = []  # for each row
        self.common: dict[str, Line] = {}  # such as tags
        self.remarks: list[str] = []  # for the description
        self.problems: list[Diagnostic] = []
        self.evidence = 0  # how much of the record suits this kind
        self._pinned: list[tuple[int, Claim]] = []  # an export's overrides, by row
        self._hints: list[Claim] = []
        for row in record.rows:
            self.figures.append({})
            self.rounds.append(None)
            # The summary goes first, to settle whether `Barrel` is the input or the stat.
            for cell in sorted(row, key=lambda each: each.key != SUMMARY):
                self._read(cell)
        if not self.kind.has_rules:
            return
        # A dash may mean that there is no such figure, or only that nobody knew it.
        dashes = ((wording.stat(cell.key), cell) for cell in record.dashes)
        self._hints += (Claim(stat, ("none",), cell, True) for stat, cell in dashes if stat)
        for hint in self._hints if self.figures[0] else ():
            if hint.subject.name in dict(self.kind.program.columns):
                self.figures[0].setdefault(hint.subject.name, hint)
        summary = record.get(SUMMARY)
        if not (summary and (record.is_export or summary.text == record.name.text)):
            self._read_name(record.name._replace(key=records.NAME))

    def overrides(self) -> list[Line]:
        """An override that every round has alike needs no `for`."""
        counts, rounds = Counter(claim.condition for _, claim in self._pinned), self.rounds
        lines = (
            claim.clause(rounds[row] if counts[claim.condition] < len(rounds) else None, OVERRIDE)
            for row, claim in self._pinned
        )
        return list({line.text: line for line in lines}.values())

    def _read(self, cell: Snippet) -> None:
        kind, name, is_export = self.kind, cell.key, self.record.is_export
        input_, stat = kind.input_named.get(name), self.wording.stat(name)
        if stat and not input_ and is_numeric(stat.form):  # `Spd` is `speed`.
            input_ = kind.input_named.get(key(stat.name))
        if name in (records.KIND, records.RULES, records.ESTIMATES, records.OVERRIDES):
            return
        if name == NOTES and is_export:
            self._read_notes(cell)
        elif input_ and input_ is kind.program.lines:
            self._add_rounds(Claim(input_, (cell.text,), cell))
        elif stat and name != SUMMARY and not (input_ and self._is_input(input_, stat, cell)):
            if kind.has_rules or not is_export:
                self._add_figure(stat, input_, cell)
        elif len(self.figures) > 1:
            return  # A further round repeats the rest of the first row.
        elif name == SUMMARY:
            self._read_summary(cell)
        elif input_:
            self._add_input(input_, stat, cell)
        elif name in _COMMON:
            self._add_common(_COMMON[name], cell)
        elif name in (DESCRIPTION, NOTES) or not cell.heading:
            self.remarks.append(cell.text)
        elif name == records.CLASS or not is_export:  # An export's other columns are worked out.
            self.remarks.append(f"{cell.heading}: {cell.text}")
            if name == records.CLASS and not _SYNTAX.search(cell.text):
                self._read_name(cell)

    def _is_input(self, input_: Input, stat: Stat, cell: Snippet) -> bool:
        """Under a heading that names both, `Power: low` is the input and `Power: 9 kW` the stat."""
        if not self.kind.has_rules or input_.ignored:
            return not input_.ignored
        if not input_.form.choice or input_.name in self.given or cell.text.startswith("about"):
            return False
        text = _with_unit(cell)
        # A stat may join several inputs, as `B-ARH/ARM` and `IIRH-PU` do.
        is_compound = stat.form.sort == "text" and re.search("[-/]", text)
        return self.wording.reads(input_, text) or not (is_compound or is_figure(stat, text))

    def _add_input(self, input_: Input, stat: Stat | None, cell: Snippet) -> None:
        text, choice = _with_unit(cell), input_.form.choice
        if input_.form.unit == "mm" and _CALIBER.fullmatch(text):
            text = with_unit(text, "cal")
        elif input_.form.unit == "mm" and not self.wording.reads(input_, text):  # `75 mm L/48`
            statements, unknown, _ = self.wording.read(text)
            if statements[1:] and statements[0].subject is input_ and not unknown:
                text = statements[0].values[0]
                for each in statements[1:]:
                    self._add_statement(self.implied, each, cell)
        is_known = choice and find_row(choice, text, (input_.name, *input_.synonyms)) is not None
        values = (not is_known and self.wording.rows_ending(input_, text)) or (text,)
        earlier = self.given.get(input_.name)
        if not earlier or earlier.cell.key == SUMMARY:
            self.given[input_.name] = Claim(input_, values, cell)
            self.evidence += 1 if not choice or is_known or values[1:] or not text.isalpha() else -1
        elif not self.record.is_export and earlier.values != values:
            self._refuse_second(earlier, cell)
        if stat and stat.form.sort == "text" and choice and text in choice.names:
            self._hints.append(Claim(stat, values, cell, True))  # `IIRH` is not `IIRH-PU`.

    def _add_figure(self, stat: Stat, input_: Input | None, cell: Snippet) -> None:
        text, row = _with_unit(cell, stat.form.unit), self.record.rows[len(self.figures) - 1]
        if not (stat.rounded and stat.form.measure):
            # Some programs save every number with `.0`, which says nothing of its precision,
            # unless sheets round this stat in a way of their own.
            text = re.sub(r"(?<=[0-9])\.0(?![0-9])", "", text)
        if stat.form.sort == "rof":
            date = _DATE.fullmatch(text)
            text = f"1/{int(max(date.groups('')))}" if date else self.wording.rate(text)
        claim = Claim(stat, (text,), cell)
        listed = (each.text.split(", ") for each in row if each.key == records.OVERRIDES)
        if self.record.is_export and (
            cell.text[-1] == OVERRIDDEN or stat.label in next(listed, ())
        ):
            self._pinned.append((len(self.figures) - 1, claim))
            return
        if (earlier := self.figures[-1].setdefault(stat.name, claim)).values != claim.values:
            self._refuse_second(earlier, cell)
        self.evidence += 1
        if input_ and is_numeric(input_.form) and self.wording.reads(input_, text):
            self.twofold.setdefault(input_.name, claim._replace(subject=input_))

    def _refuse_second(self, first: Claim, cell: Snippet) -> None:
        message = f"two columns give `{first.subject.name}`, and they differ"
        related = ((first.cell.span, "the first is here"),)
        self.problems.append(Diagnostic("repeated-input", message, cell.span, related=related))

    def _add_rounds(self, claim: Claim) -> None:
        """A cell may list several rounds. The row's figures are for the first."""
        name, rounds = claim.subject.name, _items(claim.subject, claim.values[0]) or claim.values
        self.rounds[-1] = self.rounds[-1] or rounds[0]
        earlier = self.given[name].values if name in self.given else ()
        self.given[name] = claim._replace(values=(", ".join([*earlier, *rounds]),))
        self.evidence += 1

    def _add_common(self, name: str, cell: Snippet) -> None:
        text = cell.text
        if name == GM_NOTES and self.record.is_export and text.startswith(_BADGE):
            self.common[GM_ONLY] = line_at(cell.span, f"{GM_ONLY}: yes")
            if not (text := text.removeprefix(_BADGE).strip()):
                return
        if name == TAGS:
            tags = filter(None, re.split(r"\s*[,;]\s*", text))
            value = ", ".join(
                quote(tag) if _SYNTAX.search(tag) or ":" in tag else tag for tag in tags
            )
        else:
            value = _literal(text) if name == GM_ONLY else quote(text)
        self.common[name] = line_at(cell.span, f"{name}: {value}")

    def _read_notes(self, cell: Snippet) -> None:
        """A sheet gives a free-text input in a note, such as `Filler: tear gas.`"""
        for name, text in _STATED.findall(cell.text):
            input_ = self.kind.input_named.get(key(name))
            if input_ and input_.form.sort == "text" and self.kind.has_rules:
                self.given.setdefault(input_.name, Claim(input_, (text,), cell))

    def _read_summary(self, cell: Snippet) -> None:
        statements, unknown, names_kind = self.wording.read(cell.text)
        self.evidence += 2 * (len(statements) + names_kind)
        for statement in statements:
            self._add_statement(self.given, statement, cell)
        if unknown:
            words = listing(f"`{excerpt(word)}`" for word in unknown[:10])
            message = f"{words} {'mean' if unknown[1:] else 'means'} nothing for a {self.kind.name}"
            hint = f"`vdesign rules {self.kind.topic}` lists the words"
            at = cell.span.text.find(unknown[0])
            span = cell.span.within(at, at + len(unknown[0])) if at >= 0 else cell.span
            self.problems.append(Diagnostic("import-unknown-word", message, span, hint, "warning"))

    def _read_name(self, cell: Snippet) -> None:
        """Words that may describe the weapon, or may be only a name."""
        statements, _, names_kind = self.wording.read(cell.text)
        self.evidence += names_kind
        for subject, values in statements:
            # `Model C` and `SS-20` are only names, but `500-lb bomb` has a weight.
            is_word = len(values[0]) > 1 or values[0].isdigit()
            is_meant = subject.form.unit == "lb" if isinstance(subject, Stat) else is_word
            if is_meant and subject.name not in self.given:
                self._add_statement(self.implied, Statement(subject, values), cell)
                self.evidence += 1

    def _add_statement(self, claims: Claims, statement: Statement, cell: Snippet) -> None:
        claim, subject = Claim(*statement, cell), statement.subject
        if isinstance(subject, Stat):
            self.figures[0].setdefault(subject.name, claim)
        elif subject is self.kind.program.lines and claims is self.given:
            self._add_rounds(claim)
        elif subject.form.sort in ("list", "lines") and (earlier := claims.get(subject.name)):
            claims[subject.name] = earlier._replace(
                values=(f"{earlier.values[0]}, {claim.values[0]}",)
            )
        else:
            claims[subject.name] = claim


def _with_unit(cell: Snippet, usual: str = "") -> str:
    """A bare figure takes its heading's unit. A sheet's marks, as on an estimate, are dropped."""
    text, unit = cell.text.rstrip("*†") or cell.text, cell.unit or usual
    return with_unit(text, unit) if _BARE.fullmatch(text) else text
