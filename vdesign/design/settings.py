"""The values that a design's lines give, and the inputs that designs of every kind have."""

from __future__ import annotations

import re
from base64 import b64encode
from typing import NamedTuple

from vdesign.base.diagnostics import error_at
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.reading import read_flag
from vdesign.runtime.program import Input, Stat
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_items, parse_text

DESCRIPTION, TAGS, IMAGE, GM_NOTES, GM_ONLY = "description", "tags", "image", "gm_notes", "gm_only"
# The inputs that every kind has, each with its description.
COMMON = {
    DESCRIPTION: "a line for its sheet",
    TAGS: "words to find it by, with commas between them",
    IMAGE: "a PNG, JPEG or SVG picture, in or under this file's folder",
    GM_NOTES: "printed only for the game master",
    GM_ONLY: "whether the whole design is kept from players",
}
INHERITED = (TAGS, IMAGE, GM_ONLY)  # through `like`
OVERRIDE = "override"
OVERRIDES = "#overrides"  # the setting whose value is a tuple of `Override`

_NAMED = {key(name): name for name in COMMON}
_NOTHING = ("", "none", "default")
_SECRET_INPUT = re.compile(r"\bgm[ ._-]?(?:notes?|only)\s*[:=]", re.IGNORECASE)


class Setting(NamedTuple):
    name: str
    input: Input | None  # None for one of COMMON
    value: object  # None for the default


class Override(NamedTuple):
    """The game master's figure for a stat."""

    stat: Stat
    row: int | None  # of the one line that it is for
    value: object
    order: float | None  # the number by which a value that is no number is compared
    span: Span


class Picture(NamedTuple):
    path: str  # as the design gives it
    file: str
    checksum: int  # of the file, since `data` varies with the libraries that encode it
    media_type: str
    data: bytes

    @property
    def uri(self) -> str:
        return data_uri(self.media_type, self.data)


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def read_common(line: Line) -> Setting | None:
    """The setting of a line that gives one of COMMON."""
    name, value = _NAMED.get(key(line.name.text)), line.value
    if not name:
        return None
    if name == GM_ONLY:
        return Setting(name, None, read_flag(name, value))
    if name == TAGS:
        items = [] if key(value.text) in _NOTHING else parse_items(value, "tags")
        return Setting(name, None, tuple(dict.fromkeys(item.text for item in items)))
    if name == IMAGE and key(value.text) in _NOTHING:
        return Setting(name, None, None)
    return Setting(name, None, parse_text(value))


def refuse_swallowed_secret(value: Span) -> None:
    """Free text would take in what follows it, and publish it: `description: Old, gm_only: yes`."""
    found = _SECRET_INPUT.search(value.text)
    if found and ("_" in found[0] or parse_text(value) == value.text):
        message = f"`{GM_NOTES}` or `{GM_ONLY}` is inside the value of another input"
        hint = "put each input on its own line, or a `;` between them"
        raise error_at("bad-value", message, value, hint)
