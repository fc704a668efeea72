"""Tell a design's clauses apart, and a family or search from a plain design, without searching."""

from __future__ import annotations

from attrs import define, evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.source import Source, Span
from vdesign.design.binding import Binding, Kind
from vdesign.design.settings import OVERRIDE
from vdesign.syntax.designs import Draft, Line

OBJECTIVES = ("minimize", "maximize")
NEAR = "near"
QUERIES = ("where", NEAR, *OBJECTIVES)


class PassedOver(DiagnosticError):
    """A design is not built because its search, or that of a design it uses, is too large."""


def keyword(clause: Line) -> str:
    return clause.name.text.casefold().replace("ise", "ize")


def clauses(draft: Draft, *wanted: str) -> list[Line]:
    return [clause for clause in draft.clauses if keyword(clause) in wanted]


def is_search(draft: Draft) -> bool:
    return bool(clauses(draft, NEAR, *OBJECTIVES))


def is_open(binding: Binding) -> bool:
    draft = binding.draft
    return not binding.kind.entries and bool(
        binding.axes or (draft.clauses and binding.kind.has_rules and clauses(draft, *QUERIES))
    )


@define(eq=False, repr=False, slots=False)
class Pick(Source):
    """A line that vdesign writes for the user, such as one value of an open input."""

    origin: Span  # where its problems are reported


def written_at(span: Span) -> Span:
    """The place in the user's own file that a span stands for."""
    return span.source.origin if isinstance(span.source, Pick) else span


def relocated(problem: Diagnostic) -> Diagnostic:
    related = tuple((written_at(span), label) for span, label in problem.related)
    return evolve(problem, span=problem.span and written_at(problem.span), related=related)


def keywords(kind: Kind) -> tuple[str, ...]:
    """The clauses that designs of a kind may have."""
    if not kind.has_rules:
        return ("expect",)
    return ("expect", OVERRIDE, *(() if kind.entries else QUERIES))
