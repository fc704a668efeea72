"""What is wrong with the user's input, as data that every output shares."""

from __future__ import annotations

from typing import Literal

from attrs import field, frozen

from vdesign.base.source import Span

Severity = Literal["error", "warning"]


@frozen
class Diagnostic:
    """One problem. Two are equal if they say the same of the same place, whoever met them."""

    code: str
    message: str
    span: Span | None
    hint: str | None = field(default=None, eq=False)
    severity: Severity = "error"
    related: tuple[tuple[Span, str], ...] = field(default=(), eq=False)
    rule: str | None = field(default=None, eq=False)
    design: str | None = field(default=None, eq=False)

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
    """Abandons one piece of work. Whoever can go on with the next piece collects it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*(diagnostic.message for diagnostic in diagnostics))
        self.diagnostics = diagnostics


def error_at(
    code: str, message: str, span: Span | None, hint: str | None = None
) -> DiagnosticError:
    return DiagnosticError(Diagnostic(code, message, span, hint))


class UsageError(ValueError):
    """The caller's mistake rather than a file's, such as asking for an unknown rulebook."""
