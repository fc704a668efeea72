"""The values that a design's lines give, and the inputs that designs of every kind have."""

from __future__ import annotations

from typing import NamedTuple

from vdesign.base.names import key
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_items, parse_text

DESCRIPTION, TAGS = "description", "tags"
COMMON = (DESCRIPTION, TAGS)
INHERITED = (TAGS,)  # through `like`


class Setting(NamedTuple):
    name: str
    input: Input | None  # None for one of COMMON
    value: object  # None for the default


def read_common(line: Line) -> Setting | None:
    """The setting of a line that gives one of COMMON."""
    name, value = key(line.name.text), line.value
    if name == DESCRIPTION:
        return Setting(DESCRIPTION, None, parse_text(value))
    if name != TAGS:
        return None
    items = [] if key(value.text) in ("", "none", "default") else parse_items(value, "tags")
    return Setting(TAGS, None, tuple(dict.fromkeys(item.text for item in items)))
