"""Escape users' text, so that no document, terminal or CI log acts on it."""

from __future__ import annotations

import os
import re
from typing import TextIO

WIDTH = 100  # the columns that text output fits

# Control characters, line separators, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# In a log, GitHub Actions obeys `::command::` and `##[command]`.
_COMMAND = re.compile(r"(?<=:):(?=\w)|(?<=##)\[")


def one_line(text: str) -> str:
    """Spell each character that has no printed form as an escape."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", " "))


def printable(text: str) -> str:
    """One line, with anything that a terminal or a CI log would act on spelled as an escape."""
    if "::" in text or "##[" in text:
        text = _COMMAND.sub(lambda found: f"\\x{ord(found[0]):x}", text)
    return one_line(text)


def inert_json(text: str) -> str:
    """The same JSON, spelled so that a CI log finds no command in it."""
    return text.replace("##[", "##\\u005b")


def wants_color(stream: TextIO) -> bool:
    """By the conventions of no-color.org and force-color.org."""
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        os.environ.get("TERM") != "dumb" and stream.isatty()
    )
