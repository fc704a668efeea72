"""LALR parsers for the start symbols of the one grammar."""

from __future__ import annotations

import re
from functools import cache as once
from typing import Any

from lark import Lark, Transformer

from vdesign.base import cache, resources

_SHARED = "files.lark"
_ESCAPE = re.compile(r"""\\(["“”„\\])""")


@once
def parser(*starts: str, transformer: Transformer[Any, Any] | None = None) -> Lark:
    """A parser for some start symbols.

    It is given only the parts of the grammar that define them, and the shared one: Lark keeps
    recursive rules that nothing reaches, and every run would pay to load those.
    """
    parts = resources.texts("grammar", ".lark")
    heads = [f"\n{start}:" for start in starts]
    needed = [
        text for name, text in parts.items() if name == _SHARED or any(h in text for h in heads)
    ]
    return Lark(
        "\n".join(needed),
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
