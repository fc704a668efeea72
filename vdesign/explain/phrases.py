"""Arithmetic in a player's words: `7.62 mm (bore) × 0.9 (long barrel) = 6.858`.

A phrase is one piece of a formula, for one design. Nothing nests: a piece that would need
brackets becomes a line of its own, and its result is carried into the next.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from attrs import field, frozen

from vdesign.base.names import key, listing
from vdesign.base.source import Origin
from vdesign.explain.steps import Step, StepLine

_ABBREVIATIONS = ("TL", "HT", "DX", "DR", "ST", "SS", "Acc", "RoF", "Malf", "WPS", "VPS", "CPS")
_SPELLINGS = {word.lower(): word for word in _ABBREVIATIONS}


class Rank(IntEnum):
    """The precedence of a phrase's outermost operation."""

    SENTENCE = 0  # It states its own result.
    SUM = 1
    PRODUCT = 2
    POWER = 3
    TERM = 4


@frozen
class Reason:
    """A fact about a design that makes a case or a modifier apply: `barrel`, `is`, `long`."""

    subject: str
    verb: str
    complement: str = ""
    measure: str = ""  # the subject's value, where it is compared with a limit
    absence: bool = False  # whether it says only what the design lacks
    steps: tuple[Step, ...] = field(default=(), eq=False)
    before: tuple[StepLine, ...] = field(default=(), eq=False)

    def is_implied_by(self, name: str) -> bool:
        """Whether a modifier's name already says this, as `long barrel` or `ruggedized` may."""
        subject, complement = key(self.subject), key(self.complement)
        return key(name) in complement or key(name) in (subject + complement, complement + subject)


class Phrase(NamedTuple):
    text: str
    value: Any
    shown: str  # the value, as printed
    unit: str = ""  # of a number
    rank: Rank = Rank.TERM
    before: tuple[StepLine, ...] = ()  # the lines that lead up to the phrase
    steps: tuple[Step, ...] = ()  # the working of the figures that it names
    reasons: tuple[Reason, ...] = ()
    mentions: frozenset[str] = frozenset()  # the names whose values its text gives
    # The rest describe a single term.
    name: str = ""  # empty for a number that is written in the formula
    source: str = ""  # where it is from, if no step says: "from the table, for long barrel"
    row: str = ""  # the row that it is a cell of: "long barrel"
    implied: tuple[Reason, ...] = ()  # the reasons that its text already gives
    gloss: str = ""  # the words that `explained` gives it

    @property
    def result(self) -> Phrase:
        """The value alone."""
        return Phrase(self.shown, self.value, self.shown, self.unit)

    @property
    def is_named(self) -> bool:
        """Whether the phrase only passes on a named figure."""
        return self.rank == Rank.TERM and bool(self.name) and not self.before

    @property
    def is_literal(self) -> bool:
        return self.rank == Rank.TERM and not (self.name or self.before or self.steps)

    @property
    def is_patched(self) -> bool:
        lines = (line.origin for line in self.before)
        return any(each and each.patch for each in lines) or any(s.is_patched for s in self.steps)

    @property
    def brief(self) -> str:
        """The text, with a cell named by its row alone."""
        return f"{self.shown} ({self.row})" if self.row else self.text

    @property
    def is_carried(self) -> bool:
        """Whether the phrase only stands for the result of the line before."""
        return self.rank == Rank.TERM and bool(self.before) and not self.name

    @property
    def sentence(self) -> str:
        """The phrase as a whole line, without its reasons."""
        is_stated = self.rank in (Rank.TERM, Rank.SENTENCE)
        return self.text if is_stated else f"{self.text} = {self.shown}"


def named(result: Phrase, name: str, **details: Any) -> Phrase:
    text = f"{result.shown} ({name})"
    return result._replace(text=text, name=name, mentions=frozenset([name]), **details)


def made_of(result: Phrase, text: str, rank: Rank, *parts: Phrase) -> Phrase:
    """A phrase with the value of `result`, whose text contains the texts of some parts."""
    return Phrase(
        text,
        result.value,
        result.shown,
        result.unit,
        rank,
        before=tuple(dict.fromkeys(line for part in parts for line in part.before)),
        steps=tuple(step for part in parts for step in part.steps),
        mentions=frozenset(name for part in parts for name in part.mentions),
        implied=tuple(each for part in parts if part.row for each in part.implied),
    )


def because(phrase: Phrase, reasons: Sequence[Reason]) -> Phrase:
    """A phrase with the reasons for which its case applies, unless it needs none."""
    reasons = [each for each in reasons if each not in phrase.implied]
    if not reasons or phrase.gloss or (phrase.rank == Rank.TERM and not phrase.is_literal):
        return phrase
    return phrase._replace(reasons=(*reasons, *phrase.reasons))


def spoken(reasons: Sequence[Reason], mentioned: Container[str] = ()) -> str:
    """`TL is 7 and bore (30 mm) is over 25 mm and at most 40 mm`.

    The value of a subject that the same line has `mentioned` is not repeated.
    """
    by_subject: dict[str, list[str]] = {}
    exact = {each.subject for each in reasons if each.subject and not each.measure}
    verbs: dict[str, str] = {}
    for each in dict.fromkeys(r for r in reasons if not (r.measure and r.subject in exact)):
        subject = each.subject or each.measure
        if each.subject and each.measure and each.subject not in mentioned:
            subject += f" ({each.measure})"
        verb = "" if verbs.get(subject) == each.verb == "is" else each.verb
        by_subject.setdefault(subject, []).append(f"{verb} {each.complement}".strip())
        verbs[subject] = each.verb
    return listing(f"{name} {' and '.join(said)}" for name, said in by_subject.items())


def settled(phrase: Phrase, origin: Origin | None = None, title: str = "") -> Phrase:
    """Make a phrase a line of its own, and return a term that carries its result."""
    phrase, text = with_grounds(phrase), f"{title}: " * bool(title) + phrase.sentence
    if phrase.reasons:
        text += f", since {spoken(phrase.reasons, phrase.mentions)}"
    before = (*phrase.before, StepLine(text, origin))
    return phrase.result._replace(before=before, steps=phrase.steps)


def with_grounds(phrase: Phrase) -> Phrase:
    """Add to a phrase the lines and steps that support its reasons."""
    before = (*(line for each in phrase.reasons for line in each.before), *phrase.before)
    steps = (*phrase.steps, *(step for each in phrase.reasons for step in each.steps))
    return phrase._replace(before=tuple(dict.fromkeys(before)), steps=steps)


def operand(phrase: Phrase, rank: Rank = Rank.TERM) -> Phrase:
    """A phrase that can stand in another. One of a lower rank gets a line of its own."""
    if phrase.reasons and phrase.is_literal:
        subjects = [each.subject for each in phrase.reasons]  # Their values would nest brackets.
        text = f"{phrase.text} ({spoken(phrase.reasons, subjects)})"
        return with_grounds(phrase)._replace(text=text, reasons=(), implied=phrase.reasons)
    return settled(phrase) if phrase.reasons or phrase.rank < rank else phrase


def chain(result: Phrase, rank: Rank, terms: Sequence[tuple[str, Phrase]]) -> Phrase:
    """A sum or a product. A term that changes nothing is left out, unless a patch sets it."""
    neutral, plain = (0, "+") if rank == Rank.SUM else (1, "×")
    kept = [(sign, term) for sign, term in terms if not _is_idle(term, neutral)]
    (sign, term), *others = kept = kept or [min(terms, key=lambda each: each[1].is_literal)]
    is_same = term.value == result.value or term.shown == result.shown
    changes_unit = term.name and term.unit and result.unit not in ("", term.unit)
    if not others and sign == plain and is_same and not changes_unit:
        return term._replace(value=result.value, shown=result.shown, unit=result.unit)
    parts = [operand(term, Rank(rank + 1)) for _, term in kept]
    # Two cells of one row are told apart by their units, or else by their columns.
    labels = Counter((part.row, part.unit) for part in parts)
    first, *later = (part.text if labels[part.row, part.unit] > 1 else part.brief for part in parts)
    words = [first] if sign == plain else [f"{neutral} {sign} {first}"]
    for (sign, term), text in zip(others, later, strict=True):
        subtracts = sign == "+" and term.rank == Rank.TERM and text.startswith("-")
        words.append(f"− {text[1:]}" if subtracts else f"{sign} {text}")
    return made_of(result, " ".join(words), rank, *parts)


def _is_idle(term: Phrase, neutral: int) -> bool:
    if term.value != neutral or term.is_patched:
        return False
    if not neutral:
        return True
    if term.is_literal:  # `1 mm` only gives the unit that a formula reads. `$1/lb` is a price.
        return not term.unit or not (term.reasons or term.unit.startswith("$/"))
    is_worked_out = any(not line.is_remark for step in term.steps for line in step.lines)
    return not (term.unit or is_worked_out or term.rank != Rank.TERM)


def then(phrase: Phrase, result: Phrase, words: str, *others: Phrase) -> Phrase:
    """A sentence that goes on: `160 ÷ 7.62 = 20.9974, rounded to 21, but at most 16`."""
    phrase = operand(phrase) if phrase.reasons else phrase
    return made_of(result, f"{phrase.sentence}, {words}", Rank.SENTENCE, phrase, *others)


def stated(result: Phrase, words: str, *parts: Phrase) -> Phrase:
    """A sentence that ends in its result: `the lesser of 4 and 15: 4`."""
    return made_of(result, f"{words}: {result.shown}", Rank.SENTENCE, *parts)


def state(term: Phrase) -> Reason:
    """`barrel is long`."""
    if isinstance(term.value, bool):
        return Reason(term.name, "applies" if term.value else "does not apply", steps=term.steps)
    return Reason(term.name or "it", "is", term.shown, steps=term.steps, before=term.before)


def label(name: str) -> str:
    """A name of the rules as a player would write it."""
    return " ".join(_SPELLINGS.get(word, word) for word in name.replace("_", " ").split())
