"""Arithmetic in a player's words: `7.62 mm (bore) × 0.9 (long barrel) = 6.858`.

A phrase is one piece of a formula, for one design. Nothing nests: a piece that would need
brackets becomes a line of its own, and its result is carried into the next.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

from attrs import evolve, field, frozen

from vdesign.base.names import listing
from vdesign.base.source import Origin
from vdesign.explain.steps import Step, StepLine


class Rank(IntEnum):
    """How tightly a phrase holds together."""

    SENTENCE = 0  # It states its own result.
    SUM = 1
    PRODUCT = 2
    POWER = 3
    TERM = 4


@frozen
class Reason:
    """Something true of a design, for which a case or a modifier applies."""

    subject: str
    predicate: str
    measure: str = ""  # the subject's value, where it is compared with a limit
    absence: bool = False  # whether it says only what the design lacks
    steps: tuple[Step, ...] = field(default=(), eq=False)
    before: tuple[StepLine, ...] = field(default=(), eq=False)


@frozen
class Phrase:
    text: str
    value: Any
    shown: str  # the value, as printed
    rank: Rank = Rank.TERM
    before: tuple[StepLine, ...] = ()  # the lines that lead up to it
    steps: tuple[Step, ...] = ()  # the figures that it names
    reasons: tuple[Reason, ...] = ()
    # Of a term:
    name: str = ""  # what it is, unless it is a number that the formula holds
    source: str = ""  # where it is from, if no step tells: "from the table, for long barrel"
    row: str = ""  # that it is a cell of: "long barrel"
    implied: tuple[Reason, ...] = ()  # what its text already says
    gloss: str = ""  # a rule's own words for it

    @property
    def is_literal(self) -> bool:
        return self.rank == Rank.TERM and not (self.name or self.before or self.steps)

    @property
    def is_patched(self) -> bool:
        lines = (line.origin for line in self.before)
        return any(each and each.patch for each in lines) or any(s.is_patched for s in self.steps)

    @property
    def brief(self) -> str:
        """Its text, where the column of a cell goes without saying."""
        return f"{self.shown} ({self.row})" if self.row else self.text

    @property
    def is_carried(self) -> bool:
        """Whether it only stands for the result of the line before."""
        return self.rank == Rank.TERM and bool(self.before) and not self.name

    @property
    def sentence(self) -> str:
        """It as a whole line, less its reasons."""
        is_stated = self.rank in (Rank.TERM, Rank.SENTENCE)
        return self.text if is_stated else f"{self.text} = {self.shown}"


def named(value: Any, shown: str, name: str, **details: Any) -> Phrase:
    return Phrase(f"{shown} ({name})", value, shown, name=name, **details)


def made_of(result: Phrase, text: str, rank: Rank, parts: Iterable[Phrase]) -> Phrase:
    """A phrase with the value of `result`, which rests on some others."""
    parts = list(parts)
    before = dict.fromkeys(line for part in parts for line in part.before)
    steps = (step for part in parts for step in part.steps)
    implied = tuple(each for part in parts for each in part.implied if part.row)
    return Phrase(
        text, result.value, result.shown, rank, tuple(before), tuple(steps), implied=implied
    )


def because(phrase: Phrase, reasons: Sequence[Reason]) -> Phrase:
    """A phrase with the reasons for which its case applies, unless it needs none."""
    reasons = [each for each in reasons if each not in phrase.implied]
    if not reasons or phrase.gloss or (phrase.rank == Rank.TERM and not phrase.is_literal):
        return phrase
    return evolve(phrase, reasons=(*reasons, *phrase.reasons))


def spoken(reasons: Sequence[Reason], context: str | None = "") -> str:
    """`TL is 7 and bore (30 mm) is over 25 mm and at most 40 mm`.

    A subject's value is left out if the context gives it, or if there is no room for any.
    """
    predicates: dict[str, list[str]] = {}
    stated = {each.subject for each in reasons if each.subject and not each.measure}
    for each in dict.fromkeys(r for r in reasons if not (r.measure and r.subject in stated)):
        subject = each.subject or each.measure
        if each.subject and each.measure and context is not None:
            subject += f" ({each.measure})" * (f"({each.subject})" not in context)
        said = predicates.setdefault(subject, [])
        said.append(each.predicate.removeprefix("is ") if said else each.predicate)
    return listing(f"{name} {' and '.join(said)}".strip() for name, said in predicates.items())


def settled(phrase: Phrase, origin: Origin | None = None, title: str = "") -> Phrase:
    """A term for the result of a phrase, which becomes a line of its own."""
    phrase, text = with_grounds(phrase), f"{title}: " * bool(title) + phrase.sentence
    if phrase.reasons:
        text += f", since {spoken(phrase.reasons, text)}"
    before = (*phrase.before, StepLine(text, origin))
    return Phrase(phrase.shown, phrase.value, phrase.shown, Rank.TERM, before, phrase.steps)


def with_grounds(phrase: Phrase) -> Phrase:
    """A phrase with the lines and steps that its reasons rest on."""
    before = (*(line for each in phrase.reasons for line in each.before), *phrase.before)
    steps = (*phrase.steps, *(step for each in phrase.reasons for step in each.steps))
    return evolve(phrase, before=tuple(dict.fromkeys(before)), steps=steps)


def operand(phrase: Phrase, rank: Rank = Rank.TERM) -> Phrase:
    """A phrase as part of another, where it must hold together at least so tightly."""
    if phrase.reasons and phrase.is_literal:
        text = f"{phrase.text} ({spoken(phrase.reasons, None)})"
        return evolve(with_grounds(phrase), text=text, reasons=(), implied=phrase.reasons)
    return settled(phrase) if phrase.reasons or phrase.rank < rank else phrase


def chain(result: Phrase, rank: Rank, terms: Sequence[tuple[str, Phrase]]) -> Phrase:
    """A sum or a product. A term that changes nothing is left out, unless a patch sets it."""
    neutral, first = (0, "+") if rank == Rank.SUM else (1, "×")
    kept = [(sign, term) for sign, term in terms if not _is_idle(term, neutral)]
    kept = kept or [min(terms, key=lambda each: each[1].is_literal)]
    (sign, term), *others = kept
    if not others and sign == first and (term.value == result.value or term.shown == result.shown):
        return evolve(term, value=result.value, shown=result.shown)
    parts = [(sign, operand(term, Rank(rank + 1))) for sign, term in kept]
    rows = [part.row for _, part in parts if part.shown[-1].isdigit()]
    text = " ".join(
        f"{sign} {part.text if rows.count(part.row) > 1 else part.brief}" for sign, part in parts
    )
    text = text.removeprefix(f"{first} ") if sign == first else f"{neutral} {text}"
    return made_of(result, text, rank, (part for _, part in parts))


def _is_idle(term: Phrase, neutral: int) -> bool:
    if term.value != neutral or term.is_patched:
        return False
    if not neutral:
        return True
    if term.is_literal:  # `1 mm` only says in what unit the book reads a figure.
        return term.shown == "1" or not (term.reasons or "/" in term.shown.partition(" ")[0])
    is_worked_out = any(not line.is_remark for step in term.steps for line in step.lines)
    return term.shown == "1" and not (is_worked_out or term.rank != Rank.TERM)


def then(phrase: Phrase, result: Phrase, words: str, *others: Phrase) -> Phrase:
    """A sentence that goes on: `160 ÷ 7.62 = 20.9974, rounded to 21, but at most 16`."""
    if phrase.reasons:
        phrase = operand(phrase)
    return made_of(result, f"{phrase.sentence}, {words}", Rank.SENTENCE, (phrase, *others))
