"""The files that the workbench may read and write: those under one folder, and no others."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrs import Factory, define, frozen

from vdesign.base import cache, limits
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.host import SUFFIX, Host, file_error, is_wpn, portable, relative
from vdesign.base.source import Source
from vdesign.editing.merge import Conflict, Merge, merge

# Characters that Windows refuses, and an empty or hidden folder, `..` included.
_BAD_NAME = re.compile(r'[<>:"\\|?*\x00-\x1f]|(^|/)(\.[^/]*)?/')
_DISK = Host()


@frozen
class Copy:
    """The page's text for a file, and the saved text that it was made from, if there was one."""

    base: str | None
    text: str


@define
class Folder(Host):
    """A host whose paths start at its root. For one request, the page's copies stand for files."""

    root: Path  # with no symbolic link in it
    copies: Mapping[str, Copy] = Factory(dict)  # by path
    followed: dict[str, Copy] = Factory(dict)  # the copies that were read, brought up to date
    stamps: dict[str, str | None] = Factory(dict)  # a hash of each file that was asked for
    _saved: dict[str, str | DiagnosticError] = Factory(dict)

    def identity(self, path: str) -> str:
        return _DISK.identity(self._whole(path))

    def exists(self, path: str) -> bool:
        return bool(self._copied_as(path)) or (
            self._holds(path) and _DISK.exists(self._whole(path))
        )

    def is_folder(self, path: str) -> bool:
        return self._holds(path) and _DISK.is_folder(self._whole(path))

    def is_link(self, path: str) -> bool:
        return self.exists(path) and _DISK.is_link(self._whole(path))

    def similar_file(self, path: str) -> str | None:
        return _DISK.similar_file(self._whole(path)) if self._holds(path) else None

    def read(self, path: str) -> Source:
        if name := self._copied_as(path):
            return Source(name, self.follow(name, self.copies[name])[0].text)
        name = relative(path, self.root) if Path(path).is_absolute() else portable(path)
        return Source(name, self.saved(name))

    def read_bytes(self, path: str, most: int = limits.FILE_BYTES) -> bytes:
        self._admit(path)
        return _DISK.read_bytes(self.identity(path), most)

    def saved(self, path: str) -> str:
        """The text on disk, read once, so that a request sees one version of it."""
        if path not in self._saved:
            try:
                self._admit(path, SUFFIX)
                self._saved[path] = text = _DISK.read(self.identity(path)).text
                self.stamps[path] = cache.digest(text)
            except DiagnosticError as error:
                self._saved[path], self.stamps[path] = error, None
        if isinstance(found := self._saved[path], DiagnosticError):
            raise file_error(path, found.diagnostics[0].code, str(found), found.diagnostics[0].hint)
        return found

    def saved_or_none(self, path: str) -> str | None:
        with suppress(DiagnosticError):
            return self.saved(path)
        return None

    def merged(self, path: str, copy: Copy) -> Merge:
        """A copy merged with the disk. A missing file changes nothing: it may be being saved."""
        saved = self.saved_or_none(path)
        return merge(copy.base, copy.text, copy.text if saved is None else saved)

    def follow(self, path: str, copy: Copy) -> tuple[Copy, list[Conflict]]:
        """Bring the changes on disk into a copy, unless there are conflicts."""
        merged, saved = self.merged(path, copy), self.saved_or_none(path)
        if saved is not None and not merged.conflicts:
            copy = Copy(saved, merged.text())
        self.followed[path] = copy
        return copy, merged.conflicts

    def save(self, path: str, copy: Copy) -> None:
        """Write a copy with the changes made on disk since. One with no base makes a new file."""
        if not (is_wpn(path) and self._holds(path) and is_wpn(self.identity(path))):
            raise UsageError(f"Only {SUFFIX} files in the workbench's folder can be saved.")
        whole = self._whole(path)
        if not _DISK.exists(whole):
            if _BAD_NAME.search(path):
                raise UsageError(f'Use a name like weapons/rifles{SUFFIX}, with none of <>:"|?*.')
            if not _DISK.create(whole, _encoded(copy.text, b"")):
                raise UsageError(f"{path} already exists.")
        elif copy.base is None and self.saved(path) != copy.text:
            raise UsageError(f"{path} already exists, with other text.")
        else:
            self.saved(path)  # A file that cannot be read must not be replaced.
            if (merged := self.merged(path, copy)).conflicts:
                raise UsageError(f"{path} has changed on disk too. Choose what to keep first.")
            _DISK.rewrite(whole, _encoded(merged.text(), self.read_bytes(path)))

    def newline(self, path: str) -> str:
        with suppress(DiagnosticError):
            return _newline(self.read_bytes(path))
        return "\n"

    def paths(self) -> list[str]:
        paths = (relative(each, self.root) for each in _DISK.scan(str(self.root)).files)
        return [path for path in paths if self._holds(path) and is_wpn(self.identity(path))]

    def _whole(self, path: str) -> str:
        return str(self.root / path)

    def _holds(self, path: str) -> bool:
        with suppress(ValueError):  # No file has a NUL or half a character in its name.
            return Path(self.identity(path)).is_relative_to(self.root)
        return False

    def _admit(self, path: str, suffix: str = "") -> None:
        if not self._holds(path):
            hint = "start `vdesign serve` in a folder that holds both files"
            raise file_error(path, "no-file", "it is outside the workbench's folder", hint)
        if not all(each.lower().endswith(suffix) for each in (path, self.identity(path))):
            raise file_error(path, "unreadable", f"it is not a {suffix} file")

    def _copied_as(self, path: str) -> str | None:
        """The page's name for a file, whatever slashes, capitals or links lead to it here."""

        def place(name: str) -> str | None:
            return os.path.normcase(self.identity(name)) if self._holds(name) else None

        wanted = place(path)
        return next((name for name in self.copies if wanted and place(name) == wanted), None)


def _newline(data: bytes) -> str:
    """The line end that most lines have."""
    return "\r\n" if 2 * data.count(b"\r") > data.count(b"\n") else "\n"


def _encoded(text: str, old: bytes) -> bytes:
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    return text.replace("\n", _newline(old)).encode(encoding, errors="replace")
