"""Say each note once, however many lines it is about and however its figures differ."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from vdesign.base.tables import NOTHING, Cell, Column
from vdesign.runtime.values import Quantity, Words, pieces


class Sentence(NamedTuple):
    text: str
    lines: str = ""  # the names of those that it is about, unless it is about all

    def __str__(self) -> str:
        return f"{self.lines}: {self.text}" if self.lines else self.text


def worded(
    notes: Sequence[Column], leads: Sequence[Column], letters: bool = True
) -> tuple[list[Sentence], list[Column]]:
    """The sentences, and a column for each figure in them that a letter such as [a] stands for.

    Without `letters`, a note is repeated for each set of figures, and there are no columns.
    """
    identity = shape if letters else str
    sentences: list[Sentence] = []
    figures: list[Column] = []
    for note in notes:
        if note.cells.count(note.cells[0]) == len(note.cells):
            sentences.append(Sentence(str(note.cells[0].value)))
            continue
        wordings: dict[Hashable, dict[int, Words]] = {}
        for line, cell in enumerate(note.cells):
            if cell.value:
                wordings.setdefault(identity(cell.value), {})[line] = cell.value
        for by_line in wordings.values():
            text = _lettered(by_line, len(note.cells), figures)
            names = (str(leads[-1].cells[line]) for line in by_line)
            sentences.append(Sentence(text, ", ".join(names) * (len(by_line) < len(note.cells))))
    return sorted(dict.fromkeys(sentences), key=lambda each: bool(each.lines)), figures


def shape(words: Words) -> Hashable:
    """What is left of some text without its figures."""
    return tuple(None if isinstance(piece, Quantity) else piece for piece in pieces(words))


def _lettered(by_line: dict[int, Words], height: int, figures: list[Column]) -> str:
    """One text for some of the same shape. The figures in which they differ go to `figures`."""
    text = ""
    for versions in zip(*map(pieces, by_line.values()), strict=True):
        if len(set(map(str, versions))) == 1:
            text += str(versions[0])
            continue
        own = dict(zip(by_line, map(Cell, versions), strict=True))
        turn, place = divmod(len(figures), 26)
        letter = f"[{chr(ord('a') + place) * (turn + 1)}]"
        cells = tuple(own.get(line, NOTHING) for line in range(height))
        figures.append(Column("", f"Note {letter}", cells))
        text += letter
    return text
