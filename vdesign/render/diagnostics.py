"""Diagnostics for people: what is wrong, where, whose rule it is, and a way out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from click import style

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Span
from vdesign.base.tables import width
from vdesign.catalog.secrets import quotable
from vdesign.design.results import Result
from vdesign.render.formats import Options
from vdesign.render.terminal import printable

_COLORS = {"error": "red", "warning": "yellow"}
_CONTEXT = 60  # characters kept on each side of a mark in a long line


def render_diagnostics(diagnostics: Iterable[Diagnostic], color: bool = False) -> str:
    return "".join(f"{line}\n" for each in diagnostics for line in _Report(each, color).lines())


def render_check(result: Result, options: Options) -> str:
    return render_diagnostics(result.diagnostics, options.color) + render_count(result)


def render_count(result: Result) -> str:
    errors = sum(each.severity == "error" for each in result.diagnostics)
    warnings = len(result.diagnostics) - errors
    return (
        f"Checked {counted(len(result.files), 'file')}: "
        f"{counted(len(result.designs), 'design')} passed, "
        f"{counted(errors, 'error')}, {counted(warnings, 'warning')}.\n"
    )


def remarks(problem: Diagnostic) -> list[tuple[str, str]]:
    """The lines that follow the message, each with its label."""
    design = problem.design and f'"{problem.design}"'
    labelled = ("design", design), ("rule", problem.rule), ("hint", problem.hint)
    return [(label, text) for label, text in labelled if text]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Report:
    def __init__(self, diagnostic: Diagnostic, color: bool) -> None:
        self._diagnostic, self._color = diagnostic, color
        self._marks = [(span, "-", label) for span, label in diagnostic.related]
        if diagnostic.span:
            self._marks.insert(0, (diagnostic.span, "^", ""))
        self._gutter = " " * max([2, *(len(str(span.line)) for span, _, _ in self._marks)])

    def lines(self) -> Iterator[str]:
        problem = self._diagnostic
        title = self._paint(problem.severity, _COLORS[problem.severity])
        yield f"{title}: {printable(problem.message)} [{printable(problem.code)}]"
        for source in dict.fromkeys(span.source for span, _, _ in self._marks):
            yield from self._excerpt([mark for mark in self._marks if mark[0].source is source])
        for label, text in remarks(problem):
            yield f"{self._gutter} = {label}: {printable(text)}"
        yield ""

    def _excerpt(self, marks: list[tuple[Span, str, str]]) -> Iterator[str]:
        first, bar = marks[0][0], f"{self._gutter} |"
        path = printable(first.source.path)
        if not first.end:  # The file as a whole.
            yield f"{self._gutter}--> {path}"
            return
        yield f"{self._gutter}--> {path}:{first.line}:{first.column}"
        yield bar
        shown = None
        for span, sign, label in sorted(marks, key=lambda mark: mark[0].start):
            before, marked, after = _split(span)
            if (line := f"{span.line:>{len(self._gutter)}} | {before}{marked}{after}") != shown:
                yield (shown := line).rstrip()
            underline = f"{sign * max(1, width(marked))} {printable(label)}".rstrip()
            hue = _COLORS[self._diagnostic.severity] if sign == "^" else "blue"
            yield f"{bar} {' ' * width(before)}{self._paint(underline, hue)}"
        yield bar

    def _paint(self, text: str, hue: str) -> str:
        return style(text, fg=hue, bold=True) if self._color else text


def _split(span: Span) -> tuple[str, str, str]:
    """The span's line: before the span, within it and after it."""
    text = quotable(span.source)
    earliest = max(span.start - span.column + 1, span.start - _CONTEXT)
    rest = text[span.start : span.start + 2 * _CONTEXT].partition("\n")[0]
    before = "..." * (span.column - 1 > _CONTEXT) + text[earliest : span.start]
    after = rest[span.end - span.start :] + "..." * (len(rest) == 2 * _CONTEXT)
    return printable(before), printable(rest[: span.end - span.start]), printable(after)
