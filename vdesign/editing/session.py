"""An editor's open files, each compiled from its unsaved text and that of its imports."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from attrs import Factory, define

from vdesign.base import resources
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import Host
from vdesign.base.source import SHIPPED, Source
from vdesign.editing.document import OpenFile

# A family or search with more is checked, but not run at every keystroke.
_MOST_CANDIDATES = 500


@define
class _Buffers(Host):
    """Reads an open file from the editor, and notes every file that is asked for."""

    texts: Mapping[str, str]  # by identity
    asked: set[str] = Factory(set)

    def read(self, path: str) -> Source:
        identity = self.identity(path)
        self.asked.add(identity)
        return Source(path, self.texts[identity]) if identity in self.texts else super().read(path)


class Session:
    def __init__(self) -> None:
        self._host = Host()
        self._texts: dict[str, str] = {}  # by path, as are the others
        self._files: dict[str, OpenFile] = {}
        self._depends_on: dict[str, set[str]] = {}
        self._stale: set[str] = set()

    def edit(self, path: str, text: str | None) -> set[str]:
        """Take a file's new text, or None if it is closed. Returns the open files affected."""
        if text is None:
            for table in (self._texts, self._files, self._depends_on):
                table.pop(path, None)
            self._stale.discard(path)
        else:
            # A byte-order mark that reaches us holds a column.
            self._texts[path] = f" {text[1:]}" if text.startswith("\ufeff") else text
            self._stale.add(path)
        return self.touch(path)

    def touch(self, path: str) -> set[str]:
        """Note that a file has changed, in the editor or on disk."""
        identity = self._host.identity(path)
        self._stale |= {each for each, read in self._depends_on.items() if identity in read}
        return set(self._stale)

    def get(self, path: str) -> OpenFile | None:
        if path in self._stale:
            buffers = _Buffers({self._host.identity(p): text for p, text in self._texts.items()})
            earlier = self._files.get(path)
            self._files[path] = OpenFile(
                buffers,
                Source(path, self._texts[path]),
                gm=True,
                max_candidates=_MOST_CANDIDATES,
                earlier_rules=earlier.working_rules if earlier else None,
            )
            self._depends_on[path] = buffers.asked
            self._stale.remove(path)
        return self._files.get(path)

    def problems(self, file: OpenFile) -> list[Diagnostic]:
        if Path(self._host.identity(file.source.path)).parent == _shipped_folder():
            return file.module.file.diagnostics  # As a house file, it would clash with itself.
        return file.catalog.build().diagnostics


def path_on_disk(source: Source) -> Path:
    if source.path.startswith(SHIPPED):
        return _shipped_folder() / source.path.removeprefix(SHIPPED)
    return Path(source.path).absolute()


def _shipped_folder() -> Path:
    return Path(str(resources.folder("rulebooks"))).resolve()
