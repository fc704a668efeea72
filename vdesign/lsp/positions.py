"""Between offsets in a source and the editor's lines and code units."""

from __future__ import annotations

from attrs import frozen
from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from vdesign.base.source import Source, Span


@frozen
class Positions:
    """Lines are the source's: pygls would also end one at a form feed, as no editor does."""

    codec: PositionCodec

    def position(self, source: Source, offset: int) -> Position:
        line, column = source.position(offset)
        return Position(line - 1, self.length(source.line(line)[: column - 1]))

    def range(self, span: Span) -> Range:
        return Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def offset(self, source: Source, position: Position) -> int:
        """A position past the end of its line, or of the file, stands for that end."""
        *before, line = [*source.text.split("\n"), ""][: position.line + 1]
        within = Position(0, min(position.character, self.length(line)))
        column = self.codec.position_from_client_units([line], within).character
        return min(sum(map(len, before)) + len(before) + column, len(source.text))

    def length(self, text: str) -> int:
        return len(text) if text.isascii() else int(self.codec.client_num_units(text))
