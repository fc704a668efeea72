"""Source text, places in it, and the citations of rules."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from attrs import define, field

SHIPPED = "<rulebooks>/"  # starts the path of each rule file that ships with the program
GRADES = ("stated", "checked", "tool", "reconstructed")  # of the evidence for a rule


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@define(eq=False, repr=False, slots=False)
class Source:
    """The text of one file, under the path by which the user knows it."""

    path: str
    text: str = field(converter=_unix_lines)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        offset = min(offset, len(self.text))
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        return self.text[self._line_starts[number - 1] : self._line_starts[number] - 1]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @classmethod
    def of(cls, text: str) -> Span:
        """Some text that is in no file."""
        return cls(Source("", text), 0, len(text))

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    def within(self, start: int, end: int) -> Span:
        """A part of this span, by offsets from its start."""
        return Span(self.source, self.start + start, self.start + end)


class Origin(NamedTuple):
    """Where a rule is written, and on whose authority."""

    span: Span
    page: str | None = None
    grade: str | None = None
    patch: str | None = None

    @property
    def is_house_rule(self) -> bool:
        return not self.span.source.path.startswith(SHIPPED)

    def __str__(self) -> str:
        page = f"p. {self.page}" if self.page and self.page.startswith("VE") else self.page
        patch = f"patch {self.patch}" if self.patch else None
        place = f"{self.span.source.path}:{self.span.line}" if self.is_house_rule else None
        return ", ".join(part for part in (page, patch, place, self.grade) if part)
