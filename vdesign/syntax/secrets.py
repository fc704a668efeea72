"""Find the game master's notes in raw text, so that no message or excerpt quotes one.

This goes by looks and not by the grammar, since a mistyped note is as secret as a sound one. It may
take too much for a note, so it serves only to hide text, and never to read a design.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import lru_cache

from vdesign.base.source import Source, Span

_HIDDEN = "•"
# Only `import` reads these, and it prints their notes. A heading would pass for the start of one.
_TABLES = (".csv", ".tsv", ".xlsx", ".ods")
_NAME = r"\b(?:gm|game[ _-]?master)(?:['’]?s)?[ ._-]?(?:n[a-z]{1,6}|secrets?|comments?)?"
_NEXT_LINE = r"[^\S\n]*+(?:[^\W\d][\w -]*+:|(?:expect|where|near|override|m..imi[sz]e)\b|[}#])"
# Text runs on over `;` and line breaks until what follows looks like another line of the design.
_RUN = rf"(?:[^;}}\n]++|[;\n](?!{_NEXT_LINE})|\}}(?![^\S\n]*+(?:[\n#]|\Z)))*+"
# A quote left open takes in whole lines, if a later one ends by closing it.
_QUOTED = r"""["“”„](?:[^"“”„\\]++|\\.)*+["“”](?=[^\S\n]*+(?:[,;#\n]|\}[^\S\n]*+(?:[\n#]|\Z)|\Z))"""
_SEPARATOR = r"""[^\S\n]*+[:=]| (?=["“”„])|(?<=notes)[ ;,.]|(?<=_notes)"""
_NOTE = re.compile(rf"{_NAME}(?:{_SEPARATOR})[^\S\n]*+({_QUOTED}|{_RUN})", re.IGNORECASE)


@lru_cache(maxsize=16)
def _notes(source: Source) -> list[tuple[int, int]]:
    if source.path.lower().endswith(_TABLES):
        return []
    return [note.span(1) for note in _NOTE.finditer(source.text) if note[1]]


def touches_note(span: Span) -> bool:
    notes = _notes(span.source)
    before = bisect_left(notes, (span.end,))
    return bool(before) and notes[before - 1][1] > span.start


@lru_cache(maxsize=16)
def quotable(source: Source) -> str:
    """The text with each character of each note hidden, so that every offset holds."""
    text, done, pieces = source.text, 0, list[str]()
    for start, end in _notes(source):
        pieces += text[done:start], re.sub(r".", _HIDDEN, text[start:end])
        done = end
    return "".join(pieces) + text[done:]
