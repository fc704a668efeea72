"""Keep slow-to-make values in the user's cache folder.

An entry's name is a hash of all that it was made from, the compiler's own code included, so none
is ever stale. A missing, damaged or read-only cache changes nothing but speed.
"""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar, cast
from zlib import crc32

from vdesign.base import resources

T = TypeVar("T")

_MOST_ENTRIES = 500


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


@cache
def _folder() -> Path:
    if chosen := os.environ.get("VDESIGN_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("vdesign")


@cache
def _compiler() -> str:
    package = Path(__file__).parent.parent
    stages = (package / stage for stage in ("base", "syntax", "runtime", "compiler"))
    folders = *stages, resources.folder("grammar")
    files = (path for folder in folders for path in folder.iterdir())
    code = b"".join(path.read_bytes() for path in sorted(files) if path.suffix in (".py", ".lark"))
    return digest(sys.version, sha256(code).hexdigest())


def path(*ingredients: str) -> Path:
    """The file for an entry, for a library that reads and writes its own."""
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return _folder() / f"{digest(_compiler(), *ingredients)}.cache"


def cached(make: Callable[[], T], *ingredients: str) -> T:
    """What `make` returned the last time that the ingredients were these, or its result now."""
    entry = path(*ingredients)
    with suppress(Exception):  # Unpickling can raise anything.
        stored = entry.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            return cast(T, pickle.loads(stored[4:]))
    value = make()
    # A reader that meets a half-written entry finds its checksum wrong.
    with suppress(OSError, RecursionError):
        data = pickle.dumps(value)
        entry.write_bytes(_checksum(data) + data)
        _evict()
    return value


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)


def _evict() -> None:
    entries = list(_folder().glob("*.cache"))
    if len(entries) > _MOST_ENTRIES:
        for entry in sorted(entries, key=lambda each: each.stat().st_mtime)[: _MOST_ENTRIES // 2]:
            entry.unlink()
