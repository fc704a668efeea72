"""The tables of a Markdown document. vdesign's own stat blocks become the rows of its CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from attrs import Factory, define
from markdown_it import MarkdownIt
from markdown_it.token import Token

from vdesign.base import limits
from vdesign.base.source import Source, Span
from vdesign.importing.documents import Grid, Snippet, grid_of, tidied, too_large

_RULES = re.compile(r"Rules: (.+?)\.(?: [*†].*)?")


@define
class _Section:
    """The tables and paragraphs under one heading."""

    title: Snippet | None = None
    tables: list[Grid] = Factory(list)
    paragraphs: list[tuple[Snippet, list[Token]]] = Factory(list)
    notes: list[str] = Factory(list)
    secrets: list[str] = Factory(list)

    def grids(self) -> list[Grid]:
        signed = ((entry, _RULES.fullmatch(entry.text)) for entry, _ in self.paragraphs)
        rules = next((entry.saying(found[1]) for entry, found in signed if found), None)
        if not (self.title and rules and self.tables):
            return self.tables
        header, *rows = self.tables[0]
        notes = rules.saying(" ".join(self.notes))
        # By heading, the entry for each round, or for all of them.
        added = {"Name": {"": self.title}, "Rules": {"": rules}, "Notes": {"": notes}}
        added["Summary"] = {}
        for entry, marks in self.paragraphs:
            if entry.span.start < header[0].span.start:
                style = marks[0].type
                heading = {"em_open": "Summary", "strong_open": "GM only"}.get(style, "Description")
                added[heading] = {"": entry.saying("yes") if heading == "GM only" else entry}
            else:
                for rounds, label, figure in _details(marks):
                    at = max(entry.span.text.find(f"**{label}**"), 0)
                    placed = Snippet(figure, entry.span.within(at, at + len(label) + 4))
                    owners = dict.fromkeys(rounds.split(", "), placed)
                    added.setdefault(label, {}).update(owners)
        if self.secrets:
            added["GM notes"] = {"": rules.saying(" ".join(self.secrets))}
        for more, *cells in self.tables[1:]:
            if more[0].text == header[0].text:  # The figures that differ from round to round.
                for place, column in enumerate(more[1:], 1):
                    added[column.text] = {row[0].text: row[place] for row in cells}
        blank = rules.saying("")
        header = [*header, *(header[0].saying(heading) for heading in added)]
        rows = [
            [*row, *(each.get(row[0].text, each.get("", blank)) for each in added.values())]
            for row in rows
        ]
        return [[header, *rows]]


def read_markdown(source: Source) -> list[Grid]:
    starts = [0, *accumulate(len(line) + 1 for line in source.text.split("\n"))]
    if sum(line.startswith("|") for line in source.text.split("\n")) > 3 * limits.IMPORT_ROWS:
        raise too_large(source.path)
    sections, at = [_Section()], 0
    for opener, token in pairwise(MarkdownIt("commonmark").enable("table").parse(source.text)):
        section = sections[-1]
        if token.type == "thead_open":
            section.tables.append([])
        elif token.type == "tr_open" and token.map:
            section.tables[-1].append([])
            at = starts[token.map[0]]
        elif token.type == "inline" and token.map:
            first, last = (starts[line] for line in token.map)
            start = max(source.text.find(token.content, max(at, first), last), first)
            at = min(start + len(token.content), last)
            marks = [each for each in token.children or () if each.content or each.type != "text"]
            entry = Snippet(_plain(marks), Span(source, start, at))
            if opener.type in ("th_open", "td_open"):
                section.tables[-1][-1].append(entry)
            elif opener.type == "heading_open":
                sections.append(_Section(entry))
            elif opener.level and marks and marks[0].type == "strong_open":
                section.secrets.append(entry.text.partition(": ")[2])
            elif opener.level:
                section.notes.append(entry.text)
            elif marks:
                section.paragraphs.append((entry, marks))
    return [grid_of(source.path, grid) for section in sections for grid in section.grids()]


def _plain(marks: list[Token]) -> str:
    words = (
        " " if "break" in each.type or each.content.startswith("<br") else each.content
        for each in marks
    )
    return tidied("".join(words))


def _details(marks: list[Token]) -> Iterator[tuple[str, str, str]]:
    """`*solid:* **Weight** 9 lb; **Cost** $50`, as the rounds, a label and a figure."""
    rounds = label = ""
    for previous, mark in pairwise(marks):
        if previous.type == "em_open":
            rounds = mark.content.removesuffix(":")
        elif previous.type == "strong_open":
            label = mark.content
        elif previous.type == "strong_close":
            yield rounds, label, tidied(mark.content).removesuffix(";")
