"""Compare names whatever their spelling, and suggest the nearest to an unknown one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

_SEPARATORS = re.compile(r"[\s_\u2010-\u2015-]+")
_MOST_LISTED = 12


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """The identity of an input, value or rule: `Flash-Bang`, `flash bang` and `flashbang` agree."""
    return _SEPARATORS.sub("", name).replace(".", "").casefold()


def title_key(title: str) -> str:
    """The identity of a design. Stricter than `key`: "7.62mm" is not "76.2mm"."""
    return _SEPARATORS.sub(" ", title).strip().casefold()


def closest(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    spellings = {key(spelling): spelling for spelling in known}
    matches = get_close_matches(key(name), spellings, n=1, cutoff=0.7)
    return spellings[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str], otherwise: str | None = None) -> str | None:
    """A hint that names the likeliest spelling or, if they are few, all of them."""
    known = list(dict.fromkeys(known))
    if match := closest(name, known):
        return f"did you mean `{match}`?"
    return f"write {listing(known, 'or')}" if 0 < len(known) <= _MOST_LISTED else otherwise


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def excerpt(text: str) -> str:
    """The user's words, cut to a length that a message can hold."""
    return text if len(text) <= 60 else text[:57] + "..."
