"""An editor's open files, and what it asks of them: problems, hover, completion and layout."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import fill

from attrs import Factory, define

from vdesign.base import resources
from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.host import Host
from vdesign.base.source import SHIPPED, Source, Span
from vdesign.compiler.rulebook import Shelf
from vdesign.design.results import Design
from vdesign.editing.completion import complete as complete
from vdesign.editing.document import OpenFile as OpenFile
from vdesign.editing.formatter import formatted
from vdesign.editing.highlighting import LEGEND as LEGEND
from vdesign.editing.highlighting import classified as classified
from vdesign.editing.referents import referent_at
from vdesign.render.terminal import WIDTH
from vdesign.render.text import render_text
from vdesign.sheet.sheet import sheet_of
from vdesign.syntax.designs import Draft

_MOST_MEMBERS = 30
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
    """Compiles each open file from its unsaved text and that of its imports."""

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
        """Note that a file has changed, here or on disk. Returns the open files affected."""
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
                fallback=earlier.working_rules if earlier else Shelf(()).rulebook(),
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


def hover(file: OpenFile, offset: int) -> tuple[Span, str] | None:
    """The name at an offset, and plain text about it, to be shown in a fixed-width font."""
    if not (referent := referent_at(file, offset)):
        return None
    if isinstance(referent.description, Draft):
        text = _stat_block(file.catalog.designs(referent.description))
    else:
        lines = filter(None, referent.description)
        text = "\n".join(fill(line, WIDTH, subsequent_indent="    ") for line in lines)
    return (referent.mention, text) if text else None


def definition(file: OpenFile, offset: int) -> Span | None:
    referent = referent_at(file, offset)
    return referent.definition if referent else None


def headlines(file: OpenFile, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Where each legal design's body starts, if between two offsets, and its main figures."""
    for draft in file.drafts:
        designs = start <= draft.body_start <= end and file.catalog.designs(draft)
        if designs and (label := _headline(designs)):
            yield draft.body_start, label


def tidied(file: OpenFile) -> str:
    """The canonical text or, while it has syntax errors, the text as it is."""
    with suppress(DiagnosticError):
        return formatted(file.catalog, file.module)
    return file.source.text


def _headline(designs: list[Design]) -> str:
    """A design's main figures, as in `7d · 72.6 lb · $1,089`, or the size of a family."""
    if designs[0].membership:
        return f"{len(designs):,} legal"
    sheet, shown = sheet_of(designs[0]), dict[str, str]()
    cells = {each.stat: each.cells[0] for each in sheet.figures}
    for stat in sheet.purposes.get("editors", ()):
        if (cell := cells.get(stat)) and cell.value is not None:
            shown.setdefault(cell.unit or stat, str(cell))
    return " · ".join(shown.values())


def _stat_block(designs: list[Design]) -> str:
    text = render_text(designs[:_MOST_MEMBERS]).strip()
    more = len(designs) - _MOST_MEMBERS
    return f"{text}\n... and {more:,} more members" if more > 0 else text
