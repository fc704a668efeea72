"""The files that the workbench may see: the .wpn files under one folder, and no others."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from attrs import Factory, define

from vdesign.base.host import Host, file_error, is_wpn
from vdesign.base.source import Source


@define
class Folder(Host):
    """Takes paths from its root, and prefers what the player has typed to what is saved."""

    root: Path  # with no symbolic link in it
    unsaved: Mapping[str, str] = Factory(dict)

    def identity(self, path: str) -> str:
        return super().identity(str(self.root / path))

    def read(self, path: str) -> Source:
        if path in self.unsaved:
            return Source(path, self.unsaved[path])
        if not self._admits(path):
            hint = "start `vdesign serve` in a folder that holds both files"
            raise file_error(path, "no-file", "it is outside the workbench's folder", hint)
        return Source(path, super().read(self.identity(path)).text)

    def paths(self) -> list[str]:
        """Raises a refusal if there are none."""
        if not (found := self.scan(str(self.root)).files):
            raise file_error(str(self.root), "no-file", "this folder has no .wpn files")
        paths = (Path(each).relative_to(self.root).as_posix() for each in found)
        return list(filter(self._admits, paths))

    def _admits(self, path: str) -> bool:
        if "\0" in path:
            return False
        real = self.identity(path)
        return is_wpn(path) and is_wpn(real) and Path(real).is_relative_to(self.root)
