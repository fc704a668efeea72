"""A disk cache for slow results. A wheel ships some entries; the rest go in the user's folder.

An entry's name is a hash of all that it was made from, the compiler's own code included, so none
is ever stale. A missing, damaged or read-only cache changes nothing but speed.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar, cast
from zlib import crc32

from vdesign.base import resources

T = TypeVar("T")

_PACKAGE = Path(__file__).parent.parent
PRECOMPILED = _PACKAGE / "precompiled"  # Only a wheel has it: see setup.py.
_MOST_ENTRIES = 1_000


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


@cache
def folder() -> Path:
    """The user's cache folder."""
    if chosen := os.environ.get("VDESIGN_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("vdesign")


@cache
def _compiler() -> str:
    stages = (_PACKAGE / stage for stage in ("base", "syntax", "runtime", "compiler"))
    code = sha256()
    for stage in (*stages, resources.folder("grammar")):
        for name in sorted(os.listdir(stage)):  # noqa: PTH208 - paths sort slowly, and by system
            if name.endswith((".py", ".lark")):
                code.update((stage / name).read_bytes())
    return code.hexdigest()


def cached(make: Callable[[], T], *ingredients: str) -> T:
    """The result of `make`, from the cache if it was ever made from the same ingredients."""
    name = f"{digest(_compiler(), *ingredients)}.cache"
    for home in _homes():
        with suppress(Exception):  # Unpickling can raise anything.
            stored = (home / name).read_bytes()
            if stored[:4] == _checksum(stored[4:]):
                return cast(T, pickle.loads(stored[4:]))
    value = make()
    # A reader that meets a half-written entry finds its checksum wrong.
    with suppress(OSError, RecursionError):
        data = pickle.dumps(value)
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder() / name).write_bytes(_checksum(data) + data)
        _evict()
    return value


def _homes() -> Iterator[Path]:
    yield PRECOMPILED
    yield folder()


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)


@cache  # Once a run is enough.
def _evict() -> None:
    entries = list(folder().glob("*.cache"))
    if len(entries) > _MOST_ENTRIES:
        for entry in sorted(entries, key=lambda each: each.stat().st_mtime)[: -_MOST_ENTRIES // 2]:
            entry.unlink()
