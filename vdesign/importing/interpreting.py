"""Turn a record's cells into the lines of a design of one kind. No cell ever becomes syntax."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from attrs import Factory, define

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import with_unit
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.base.tables import OVERRIDDEN
from vdesign.design.clauses import Pick
from vdesign.design.measures import is_numeric
from vdesign.design.reading import find_row
from vdesign.design.settings import COMMON, DESCRIPTION, GM_NOTES, GM_ONLY, TAGS
from vdesign.importing.records import (
    CLASS,
    ESTIMATES,
    KIND,
    NAME,
    NOTES,
    OVERRIDES,
    RULES,
    SUMMARY,
    Label,
    Labelled,
    Record,
)
from vdesign.importing.wording import Statement, Wording, is_figure
from vdesign.runtime.program import Input, Stat
from vdesign.syntax.designs import Line
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import may_be_open

NOTHING = "none"

_NAME = Label("Name", NAME)
_BADGE = "GM only"
_COMMON = {key(name): name for name in COMMON}
_SYNTAX = re.compile(r"""[;#{}"“”„\\]""")
_CONDITION_SYNTAX = re.compile(r"[<>=≤≥≠±]|\+/?-|\bfor\b|,$", re.IGNORECASE)
_INCH_MARK = re.compile(r"""(?<=[0-9])["”″]$""")
_LIST = re.compile(r"\s*(?:[,;/+&]|\band\b)\s*")
_BARE = re.compile(r"[-+−–]?[0-9.,/ ]*[0-9](?:[eE][-+]?[0-9]+)?")
_CALIBER = re.compile(r"0?\.[0-9]{2,3}")
_STATED = re.compile(r"(\w+): ([^.:(]+?)(?: \([^.]*\))?\.")
# What a spreadsheet makes of the rate of fire `1/6`.
_DATE = re.compile(r"[0-9]{4}-(?:01-([0-9]{2})|([0-9]{2})-01)|([0-9]{1,2})-Jan|Jan-([0-9]{2})")


@define
class Claim:
    """A statement, and the cell that makes it."""

    subject: Input | Stat
    values: tuple[str, ...]
    labelled: Labelled

    def field(self) -> Line:
        assert isinstance(self.subject, Input)
        value = _input_value(self.subject, self.values[0])
        return line_at(self.labelled.entry.span, f"{self.subject.name}: {value}")

    @property
    def condition(self) -> str:
        return f"{self.subject.name} = {literal(self.values[0], _CONDITION_SYNTAX)}"

    def clause(self, round_: str | None = None, keyword: str = "expect") -> Line:
        line = f" for {literal(round_, _CONDITION_SYNTAX)}" if round_ else ""
        return line_at(
            self.labelled.entry.span, f"{keyword} {self.condition}{line}", is_clause=True
        )


def line_at(origin: Span, text: str, is_clause: bool = False) -> Line:
    """A line of a design, whose problems are reported at the cell that it is made from."""
    return Line(Pick("", text, origin), 0, text, is_clause)


def literal(text: str, also: re.Pattern[str] = _SYNTAX) -> str:
    """A value that means what it says: never a comment, a range, or the end of a line."""
    text = _INCH_MARK.sub(" in", text)
    return quote(text) if _SYNTAX.search(text) or also.search(text) or may_be_open(text) else text


def _input_value(input_: Input, text: str) -> str:
    form = input_.form
    if form.sort in ("list", "lines") and form.choice and find_row(form.choice, text, ()) is None:
        return ", ".join(map(literal, filter(None, _LIST.split(text)))) or quote(text)
    is_free_text = form.sort == "design" or (form.sort == "text" and ":" in text)
    return quote(text) if is_free_text else literal(text)


@define
class Interpretation:
    """A record, read as one kind."""

    wording: Wording
    record: Record
    given: dict[str, Claim] = Factory(dict)
    implied: dict[str, Claim] = Factory(dict)  # by the name, which may be only a name
    twofold: dict[str, Claim] = Factory(dict)  # RoF is an input of some guns, and a stat of all
    figures: list[dict[str, Claim]] = Factory(list)  # for each line
    rounds: list[str | None] = Factory(list)
    common: dict[str, Line] = Factory(dict)
    remarks: list[str] = Factory(list)  # for the description
    problems: list[Diagnostic] = Factory(list)
    pinned: list[tuple[int, Claim]] = Factory(list)  # an export's overrides, by line
    _overridden: list[str] = Factory(list)  # the labels that the row lists as such
    evidence: int = 0  # how much of the record suits this kind

    def __attrs_post_init__(self) -> None:
        summary = self.record.get(SUMMARY)
        for row in self.record.rows:
            self.figures.append({})
            self.rounds.append(None)
            marked = (entry.text for heading, entry in row if heading.key == OVERRIDES)
            self._overridden = next(marked, "").split(", ")
            # The summary goes first, to settle whether `Barrel` is the input or the stat.
            for labelled in sorted(row, key=lambda each: each.heading.key != SUMMARY):
                self._read(labelled)
        if (kind := self.wording.kind).has_rules and self.figures[0]:
            columns = dict(kind.program.columns)
            for labelled in self.record.dashes:
                if (stat := self.wording.stat(labelled.heading.key)) and stat.name in columns:
                    self.figures[0].setdefault(stat.name, Claim(stat, (NOTHING,), labelled))
        if kind.has_rules and not (
            summary and (self.record.is_export or summary == self.record.name)
        ):
            self._read_hints(Labelled(_NAME, self.record.name))

    def fields(self, claims: Iterable[Claim]) -> list[Line]:
        return [*self.common.values(), *(claim.field() for claim in claims)]

    def overrides(self) -> list[Line]:
        """One that every round has alike needs no `for`."""
        counts = Counter(claim.condition for _, claim in self.pinned)
        lines = (
            claim.clause(
                self.rounds[line] if counts[claim.condition] < len(self.rounds) else None,
                "override",
            )
            for line, claim in self.pinned
        )
        return list({line.text: line for line in lines}.values())

    def _read(self, labelled: Labelled) -> None:
        kind, name, text = self.wording.kind, labelled.heading.key, labelled.entry.text
        input_, stat = kind.input_named.get(name), self.wording.stat(name)
        if stat and not input_ and is_numeric(stat.form):  # `Spd` is `speed`.
            input_ = kind.input_named.get(key(stat.name))
        is_first, is_export = len(self.figures) == 1, self.record.is_export
        is_repeated = not is_first and (name == SUMMARY or not (stat or input_ or is_export))
        if name in (KIND, RULES, ESTIMATES, OVERRIDES) or is_repeated:
            return
        if name == SUMMARY:
            self._read_words(labelled)
        elif name == CLASS:
            self.remarks.append(f"{labelled.heading.text}: {text}")
            if not _SYNTAX.search(text):
                self._read_hints(labelled)
        elif name == NOTES and is_export:
            self._read_notes(labelled)
        elif input_ and input_ is kind.program.lines:
            self._add_rounds(Claim(input_, (text,), labelled))
        elif stat and not (input_ and self._is_input(input_, stat, labelled)):
            if kind.has_rules or not is_export:
                self._add_figure(stat, input_, labelled)
        elif input_:
            if is_first:
                self._add_input(input_, labelled)
        elif not is_first:
            return
        elif name in _COMMON and name != DESCRIPTION:
            self._add_common(_COMMON[name], labelled)
        elif name in (DESCRIPTION, NOTES) or not labelled.heading.text:
            self.remarks.append(text)
        elif not is_export:  # An export's other columns are worked out.
            self.remarks.append(f"{labelled.heading.text}: {text}")

    def _is_input(self, input_: Input, stat: Stat, labelled: Labelled) -> bool:
        """Under a heading that names both, `Power: low` is the input and `Power: 9 kW` the stat."""
        text, choice = labelled.entry.text, input_.form.choice
        if not self.wording.kind.has_rules or input_.ignored:
            return not input_.ignored
        if not choice or input_.name in self.given or text.startswith("about"):
            return False
        text = _with_unit(labelled)
        # A stat may join several inputs, as `B-ARH/ARM` and `IIRH-PU` do.
        is_compound = stat.form.sort == "text" and re.search("[-/]", text)
        return self.wording.reads(input_, text) or not (is_compound or is_figure(stat, text))

    def _add_input(self, input_: Input, labelled: Labelled) -> None:
        text, choice = _with_unit(labelled), input_.form.choice
        if input_.form.unit == "mm" and _CALIBER.fullmatch(text):
            text = with_unit(text, "cal")
        elif input_.form.unit == "mm" and not self.wording.reads(input_, text):  # `75 mm L/48`
            statements, unknown, _ = self.wording.read(text)
            if statements[1:] and statements[0].subject is input_ and not unknown:
                text = statements[0].values[0]
                for each in statements[1:]:
                    self._add_statement(self.implied, each, labelled)
        is_known = choice and find_row(choice, text, (input_.name, *input_.synonyms)) is not None
        values = (not is_known and self.wording.rows_ending(input_, text)) or (text,)
        earlier = self.given.get(input_.name)
        if not earlier or earlier.labelled.heading.key == SUMMARY:
            self.given[input_.name] = Claim(input_, values, labelled)
            self.evidence += 1 if not choice or is_known or values[1:] or not text.isalpha() else -1
        elif not self.record.is_export and earlier.values != values:
            self._refuse_second(earlier, labelled)

    def _add_figure(self, stat: Stat, input_: Input | None, labelled: Labelled) -> None:
        # Some programs save every number with `.0`, which says nothing of its precision.
        text = re.sub(r"(?<=[0-9])\.0(?![0-9])", "", _with_unit(labelled, stat.form.unit))
        if stat.form.sort == "rof":
            text = self.wording.rate(
                text if not (date := _DATE.fullmatch(text)) else f"1/{int(max(date.groups('')))}"
            )
        claim, listed = Claim(stat, (text,), labelled), self._overridden
        if self.record.is_export and (
            labelled.entry.text.endswith(OVERRIDDEN) or stat.label in listed
        ):
            self.pinned.append((len(self.figures) - 1, claim))
            return
        if (earlier := self.figures[-1].setdefault(stat.name, claim)).values != claim.values:
            self._refuse_second(earlier, labelled)
        self.evidence += 1
        if input_ and is_numeric(input_.form) and self.wording.reads(input_, text):
            self.twofold.setdefault(input_.name, Claim(input_, (text,), labelled))

    def _refuse_second(self, first: Claim, labelled: Labelled) -> None:
        message = f"two columns give `{first.subject.name}`, and they differ"
        related = ((first.labelled.entry.span, "the first is here"),)
        self.problems.append(
            Diagnostic("repeated-input", message, labelled.entry.span, related=related)
        )

    def _add_rounds(self, claim: Claim) -> None:
        """A cell may list several rounds. The row's figures are the first one's."""
        choice, text = claim.subject.form.choice, claim.values[0]
        is_one = choice and find_row(choice, text, ()) is not None
        first, *others = [text] if is_one else list(filter(None, _LIST.split(text))) or [text]
        self.rounds[-1] = self.rounds[-1] or first
        earlier = self.given.get(claim.subject.name)
        listed = ", ".join([*(earlier.values if earlier else ()), first, *others])
        self.given[claim.subject.name] = Claim(claim.subject, (listed,), claim.labelled)
        self.evidence += 1

    def _add_common(self, name: str, labelled: Labelled) -> None:
        text = labelled.entry.text
        if name == GM_NOTES and self.record.is_export and text.startswith(_BADGE):
            self.common[GM_ONLY] = line_at(labelled.entry.span, f"{GM_ONLY}: yes")
            if not (text := text.removeprefix(_BADGE).strip()):
                return
        if name == TAGS:
            value = ", ".join(
                quote(tag) if _SYNTAX.search(tag) or ":" in tag else tag
                for tag in re.split(r"\s*[,;]\s*", text)
                if tag
            )
        else:
            value = literal(text) if name == GM_ONLY else quote(text)
        self.common[name] = line_at(labelled.entry.span, f"{name}: {value}")

    def _read_notes(self, labelled: Labelled) -> None:
        """A sheet gives a free-text input in a note, such as `Filler: tear gas.`"""
        for name, text in _STATED.findall(labelled.entry.text):
            input_ = self.wording.kind.input_named.get(key(name))
            if input_ and input_.form.sort == "text" and self.wording.kind.has_rules:
                self.given.setdefault(input_.name, Claim(input_, (text,), labelled))

    def _read_words(self, labelled: Labelled) -> None:
        statements, unknown, names_kind = self.wording.read(labelled.entry.text)
        self.evidence += 2 * (len(statements) + names_kind)
        for statement in statements:
            self._add_statement(self.given, statement, labelled)
        if unknown:
            words = listing(f"`{excerpt(word)}`" for word in unknown[:10])
            verb = "mean" if unknown[1:] else "means"
            message = f"{words} {verb} nothing for a {self.wording.kind.name}"
            hint = f"`vdesign rules {self.wording.kind.topic}` lists the words"
            span = labelled.entry.span
            if (at := span.text.find(unknown[0])) >= 0:
                span = span.within(at, at + len(unknown[0]))
            self.problems.append(Diagnostic("import-unknown-word", message, span, hint, "warning"))

    def _read_hints(self, labelled: Labelled) -> None:
        """Words that may describe the weapon, or may be only a name."""
        statements, _, names_kind = self.wording.read(labelled.entry.text)
        self.evidence += names_kind
        for subject, values in statements:
            # `Model C` and `SS-20` are only names, but `500-lb bomb` has a weight.
            is_measure = (
                subject.form.unit == "lb" if isinstance(subject, Stat) else values[0].isdigit()
            )
            is_word = isinstance(subject, Input) and len(values[0]) > 1
            if subject.name not in self.given and (is_measure or is_word):
                self._add_statement(self.implied, Statement(subject, values), labelled)
                self.evidence += 1

    def _add_statement(
        self, claims: dict[str, Claim], statement: Statement, labelled: Labelled
    ) -> None:
        subject, values = statement
        program = self.wording.kind.program
        if isinstance(subject, Stat):
            self.figures[0].setdefault(subject.name, Claim(subject, values, labelled))
        elif subject is program.lines and claims is self.given:
            self._add_rounds(Claim(subject, values, labelled))
        elif subject.form.sort in ("list", "lines") and subject.name in claims:
            claims[subject.name].values = (f"{claims[subject.name].values[0]}, {values[0]}",)
        else:
            claims[subject.name] = Claim(subject, values, labelled)


def _with_unit(labelled: Labelled, usual: str = "") -> str:
    """A bare figure takes its heading's unit. A sheet's marks, as on an estimate, are dropped."""
    text, unit = (
        labelled.entry.text.rstrip("*†") or labelled.entry.text,
        labelled.heading.unit or usual,
    )
    if not (unit and _BARE.fullmatch(text)):
        return text
    return with_unit(text, unit)
