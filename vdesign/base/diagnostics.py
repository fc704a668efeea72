"""Mistakes in the user's input, as data that the terminal, JSON and editors all print."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from attrs import field, frozen

from vdesign.base.names import closest, did_you_mean, excerpt
from vdesign.base.source import Span

Severity = Literal["error", "warning"]


class Fix(NamedTuple):
    """An edit that mends a problem: the text to put in place of a span."""

    span: Span
    replacement: str

    def apply(self) -> str:
        """The whole text of the file, with this edit made."""
        source, start, end = self.span
        return source.text[:start] + self.replacement + source.text[end:]


class Suggestion(NamedTuple):
    """A hint that editors can follow. Its fixes are alternatives, the likeliest first."""

    text: str
    fixes: tuple[Fix, ...]


Hint = str | Suggestion | None


@frozen
class Diagnostic:
    """One problem. Two are equal if they give the same message at the same place."""

    code: str
    message: str
    span: Span | None
    _hint: Hint = field(default=None, eq=False)
    severity: Severity = "error"
    related: tuple[tuple[Span, str], ...] = field(default=(), eq=False)
    rule: str | None = field(default=None, eq=False)
    design: str | None = field(default=None, eq=False)

    @property
    def hint(self) -> str | None:
        return self._hint.text if isinstance(self._hint, Suggestion) else self._hint

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self._hint.fixes if isinstance(self._hint, Suggestion) else ()

    @property
    def file(self) -> str | None:
        return self.span.source.path if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None


class DiagnosticError(Exception):
    """Abandons one piece of work. A caller that can go on with the next piece collects it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*(diagnostic.message for diagnostic in diagnostics))
        self.diagnostics = diagnostics


class Problems(list[Diagnostic]):
    """Collects diagnostics. A `DiagnosticError` inside `with problems:` ends only that block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, DiagnosticError):
            self.extend(error.diagnostics)
        return isinstance(error, DiagnosticError)

    def raise_if_any(self) -> None:
        if self:
            raise DiagnosticError(*dict.fromkeys(self))


def error_at(code: str, message: str, span: Span | None, hint: Hint = None) -> DiagnosticError:
    return DiagnosticError(Diagnostic(code, message, span, hint))


def suggest(span: Span, replacement: str, wording: str = "did you mean `{}`?") -> Suggestion:
    return Suggestion(wording.format(excerpt(replacement)), (Fix(span, replacement),))


def respelling(name: Span, known: Iterable[str], otherwise: str | None = None) -> Hint:
    """The likeliest spelling of an unknown name or, if they are few, all of them."""
    known = list(known)
    match = closest(name.text, known)
    return suggest(name, match) if match else did_you_mean("", known, otherwise)


class UsageError(ValueError):
    """The caller's mistake rather than a file's, such as asking for an unknown rulebook."""
