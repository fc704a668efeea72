"""LALR parsers for the start symbols of the one grammar."""

from __future__ import annotations

import re
from functools import cache as once
from typing import Any

from lark import Lark, Transformer

from vdesign import cache, resources

_ESCAPE = re.compile(r"""\\(["“”„\\])""")


@once
def parser(*starts: str, transformer: Transformer[Any, Any] | None = None) -> Lark:
    """A parser for some start symbols. Its tables hold only what they reach, so it loads fast."""
    return Lark(
        "\n".join(resources.texts("grammar", ".lark").values()),
        start=list(starts),
        parser="lalr",
        transformer=transformer,
        g_regex_flags=re.IGNORECASE,
        cache=str(cache.path("parser", *starts)),
    )


def unquote(string: str) -> str:
    """The text that a STRING token stands for."""
    return unescape(string[1:-1])


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def quote(text: str) -> str:
    return '"' + re.sub(r"""["\\]""", r"\\\g<0>", text) + '"'
