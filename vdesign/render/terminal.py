"""Users' text on a terminal stays text."""

from __future__ import annotations

import os
import re
from typing import TextIO

from vdesign.render.plain import one_line

WIDTH = 100  # the columns that text output fits

# In a log, GitHub Actions obeys `::command::` and `##[command]`.
_COMMAND = re.compile(r"(?<=:):(?=\w)|(?<=##)\[")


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
