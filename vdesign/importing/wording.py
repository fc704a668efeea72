"""Read a weapon's description, such as `20mm 6-barrel electric gatling, long barrel, TL8`.

The words are those of the kind's own inputs, values and stats, so a house kind needs nothing here.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.binding import Kind
from vdesign.design.measures import any_amount, is_maker, is_numeric, read_amount
from vdesign.design.reading import find_row
from vdesign.runtime.program import Form, Input, Stat
from vdesign.runtime.values import Rate
from vdesign.syntax.values import nearest_rate, parse_frequency, parse_rate

_LONGEST = 6  # words in a phrase
_MOST_CHARACTERS = 1000
# A comma separates phrases, except within a number.
_CLAUSE = re.compile(r"(?:[^,;]|(?<=[0-9]),(?=[0-9]))+")
_FILLERS = {"a", "an", "and", "the", "with", "of", "in", "on", "for", "at", "by", "firing", "fires"}
_FIRING = re.compile(r"(?:^|, )firing (.+)", re.IGNORECASE)
_COUNTED = re.compile(r"([0-9]+) ?[×x] (.+)")
_FIGURE = re.compile(r"(?:about )?(\$|L/)?[-.]?[0-9¼-¾][-0-9.,/¼-¾]*(.*)")
_CARTRIDGE = re.compile(r"\.[0-9]|.*[0-9] ?[x×]|.* ?(ga|gauge|bore)$")
_GAP = re.compile(r"[\s:=-]+|(?<=[0-9])(?=[^\W\d])|(?<=[^\W\d])(?=[0-9])")


class Statement(NamedTuple):
    """The value that a cell or a phrase gives an input or a stat."""

    subject: Input | Stat
    values: tuple[str, ...]  # alternatives, as `gatling` is either of two actions


class Phrasing(NamedTuple):
    statements: list[Statement]
    unknown: list[str]
    names_kind: bool


def kind_words(kind: Kind) -> set[str]:
    """The keys of a kind's name, and of the words such as `rifle` that its rules know it by."""
    return {key(kind.name), *kind.program.advice.get("kind", ())}


class Wording:
    """The phrases of one kind."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        usable = (each for each in kind.inputs if not each.ignored)
        self._inputs = [each for each in usable if key(each.name) not in kind.off_inputs]
        stats = [each for each in kind.stats if kind.has_rules and not each.hidden]
        self._labelled = {key(word): s for s in stats[::-1] for word in (*s.synonyms, s.label)}
        headline = map(self.stat, ("weight", "cost", "damage") if kind.has_rules else ())
        self._headline = list(filter(None, headline))
        self._kind_words = kind_words(kind)
        self._meanings: dict[str, list[list[Statement]]] = {}

    def stat(self, name: str) -> Stat | None:
        """By the key of a name, label or synonym, even one that an input shares."""
        return self._labelled.get(name) or self.kind.stat_named.get(name)

    def rows_ending(self, input_: Input, word: str) -> tuple[str, ...]:
        """The values whose last word this is, such as the two kinds of `automatic`."""
        names = input_.form.choice.available if input_.form.choice else ()
        found = tuple(name for name in names if " " in name and key(name.split()[-1]) == key(word))
        return found if input_.form.sort == "choice" else ()

    def rate(self, text: str) -> str:
        """A rate of fire as a sheet prints it, if it is given as so many a minute."""
        with suppress(DiagnosticError):
            if frequency := parse_frequency(Span.of(text)):
                return str(Rate(nearest_rate(frequency.number) or 1))
        return text

    def read(self, text: str) -> Phrasing:
        statements: list[Statement] = []
        unknown: list[str] = []
        names_kind = False
        if self.kind.references and (firing := _FIRING.search(text)):
            statements.append(Statement(self.kind.references[0], (firing[1],)))
            text = text[: firing.start()]
        for phrase, meanings in self._phrases(text):
            names_kind |= key(phrase) in self._kind_words
            taken = {each.subject.name for each in statements if not _is_plural(each.subject)}
            vague = {each.subject.name for each in statements if len(each.values) > 1}
            free = (m for m in meanings if all(s.subject.name not in taken - vague for s in m))
            if (meaning := next(free, None)) is not None:
                statements += meaning
            elif not any(all(each in statements for each in meaning) for meaning in meanings):
                unknown.append(phrase)
        unknown += filter(None, [text[_MOST_CHARACTERS:]])
        return Phrasing(statements, unknown, names_kind)

    def _phrases(self, text: str) -> Iterator[tuple[str, list[list[Statement]]]]:
        """From each word on, the longest run of words that has a meaning."""
        clauses = enumerate(_CLAUSE.findall(text[:_MOST_CHARACTERS]))
        words = [(number, word) for number, clause in clauses for word in clause.split()]
        while words:
            for size in range(min(len(words), _LONGEST), 0, -1):
                phrase = " ".join(word for _, word in words[:size])
                if words[0][0] == words[size - 1][0]:
                    meanings = self._meaning(phrase) or self._meaning(phrase.strip("()."))
                else:  # Only a value's own name runs over a comma.
                    runs = groupby(words[:size], lambda pair: pair[0])
                    phrase = ", ".join(" ".join(word for _, word in run) for _, run in runs)
                    meanings = [[each] for each in self._rows(phrase)]
                if meanings:
                    break
            yield phrase, meanings
            del words[:size]

    def _meaning(self, phrase: str) -> list[list[Statement]]:
        """The possible readings of a phrase, the likeliest first."""
        if phrase not in self._meanings:
            is_one = phrase and not re.search("[0-9] [0-9]{3}", phrase)  # `TL9 100 kJ`
            self._meanings[phrase] = list(self._interpret(phrase)) if is_one else []
        return self._meanings[phrase]

    def _interpret(self, phrase: str) -> Iterator[list[Statement]]:
        if key(phrase) == key(self.kind.name) or phrase.lower() in _FILLERS:
            yield []
            return
        rows = list(self._rows(phrase))
        yield from ([each] for each in rows)
        if counted := _COUNTED.fullmatch(phrase):  # `2 × C cell`
            for row in self._rows(counted[2]):
                if count := self.kind.input_named.get(key(row.subject.name) + "s"):
                    yield [row, Statement(count, (counted[1],))]
        for gap in _GAP.finditer(phrase):
            head, tail = phrase[: gap.start()], phrase[gap.end() :]
            tail = "-" * gap[0].endswith(" -") + tail
            yield from ([each] for each in (*self._named(head, tail), *self._named(tail, head)))
        yield from ([each] for each in self._measures(phrase))
        if key(phrase) in self._kind_words:
            yield []
        for input_ in self._inputs if not rows else ():
            if names := self.rows_ending(input_, phrase):
                yield [Statement(input_, names)]

    def _rows(self, phrase: str) -> Iterator[Statement]:
        for input_ in self._inputs:
            choice, nouns = input_.form.choice, (input_.name, *input_.synonyms)
            if choice and (row := find_row(choice, phrase, nouns)) is not None:
                yield Statement(input_, (choice.names[row],))

    def _named(self, noun: str, value: str) -> Iterator[Statement]:
        """`6 chambers`, `24 in barrel`, `ammo: AP` or `Wt. 9.5 lb`."""
        if not value:
            return
        for name in (key(noun), key(noun) + "s"):
            input_ = self.kind.input_named.get(name)
            if input_ in self._inputs and input_ and self.reads(input_, value):
                yield Statement(input_, (value,))
        if self.kind.has_rules and (stat := self.stat(key(noun))) and is_figure(stat, value):
            yield Statement(stat, (value,))

    def _measures(self, phrase: str) -> Iterator[Statement]:
        """A figure with no noun: a weight, price or roll, or else the first input that it suits."""
        if not re.match(r"[$.]?[0-9]|L/", phrase) or not re.search(r"[^0-9,.]", phrase):
            return
        stats = (each for each in self._headline if is_figure(each, phrase))
        inputs = (each for each in self._inputs if self.reads(each, phrase))
        if subject := next(stats, None) or next(inputs, None):
            yield Statement(subject, (phrase,))

    def reads(self, input_: Input, value: str) -> bool:
        """Whether an input that is not free text would take a value."""
        form = input_.form
        if form.choice and not re.search("[0-9]", value):
            return find_row(form.choice, value, ()) is not None
        names = (input_.name, *input_.synonyms, *input_.about.split())
        ways = input_.conversions if form.choice else [(names, form)]
        # Most guesses are wrong, and a refusal, with its hint, is slow to make.
        if self.kind.has_rules and not any(_could_be(value, *each) for each in ways):
            return False
        with suppress(DiagnosticError):
            self.kind.read(input_, Span.of(value))
            if form.unit != "mm" or any_amount(Span.of(value), form).digits:
                return True
            # A cartridge's name must not swallow the words after it, as in `20mm Long Gatling`.
            words = [each for each in value.split() if each.isalpha() and each not in ("mm", "x")]
            return all(is_maker(word) and not any(self._rows(word)) for word in words)
        return False


def _could_be(text: str, names: Iterable[str], form: Form) -> bool:
    """A quick test of whether some text is a figure in a unit that suits a form."""
    if not (is_numeric(form) and (figure := _FIGURE.fullmatch(text))):
        return False
    unit = (figure[1] or figure[2]).lower().strip(" .-/")
    if form.unit == "mm" and (_CARTRIDGE.match(text) or is_maker(text.split()[-1])):
        return True
    if form.measure:
        return unit in form.measure.factors
    return not unit or "rof" in names or any(key(unit) in key(name) for name in names)


def _is_plural(subject: Input | Stat) -> bool:
    return subject.form.sort in ("list", "lines")


def is_figure(stat: Stat, text: str) -> bool:
    form = stat.form
    if form.sort == "damage":
        return re.fullmatch(r"[0-9]+d[-+×x0-9 ().,\[\]d]*(?<=[0-9d)\]])", text) is not None
    if form.choice:
        return find_row(form.choice, text, ()) is not None
    with suppress(DiagnosticError):
        if form.sort == "rof":
            return bool(parse_rate(Span.of(text)))
        if re.fullmatch("[-0-9.,]+", text) or _could_be(text, (stat.name,), form):
            return is_numeric(form) and bool(read_amount(Span.of(text), form, (stat.name,)))
    return False
