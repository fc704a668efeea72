"""LALR parsers for the start symbols of the one grammar."""

from __future__ import annotations

import re
from functools import cache as once
from io import BytesIO
from typing import Any

import lark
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

    def tables() -> bytes:
        parts = resources.texts("grammar", ".lark")
        heads = [f"\n{start}:" for start in starts]
        needed = (t for name, t in parts.items() if name == _SHARED or any(h in t for h in heads))
        saved = BytesIO()
        Lark(
            "\n".join(needed),
            start=list(starts),
            parser="lalr",
            transformer=transformer,
            g_regex_flags=re.IGNORECASE,
        ).save(saved)
        return saved.getvalue()

    ingredients = "parser", lark.__version__, type(transformer).__name__, *starts
    return Lark.load(BytesIO(cache.cached(tables, *ingredients)))


def unquote(string: str) -> str:
    """The text that a STRING token stands for."""
    return unescape(string[1:-1])


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def quote(text: str) -> str:
    return '"' + re.sub(r"""["\\]""", r"\\\g<0>", text) + '"'
