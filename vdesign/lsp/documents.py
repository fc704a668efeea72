"""The open files, each compiled from the editor's unsaved text and that of its imports."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from attrs import Factory, define
from pygls.uris import from_fs_path, to_fs_path

from vdesign.base import resources
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import Host
from vdesign.base.source import Source, Span
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.compiler.rulebook import Rulebook, Shelf
from vdesign.design.binding import Binders
from vdesign.design.results import Design
from vdesign.syntax.definitions import SHIPPED
from vdesign.syntax.designs import Draft
from vdesign.syntax.parsers import unquote
from vdesign.syntax.tokens import Word, legible_words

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


@define(eq=False, slots=False)
class Document:
    uri: str
    catalog: Catalog
    module: Module
    diagnostics: list[Diagnostic]
    designs: dict[Draft, list[Design]]  # one for each, or the members of a family
    # While a file's rules are broken, those that it last had, so that help goes on.
    rulebook: Rulebook
    depends_on: set[str]

    @property
    def source(self) -> Source:
        return self.module.file.source

    @cached_property
    def words(self) -> list[Word]:
        return legible_words(self.source)

    def uri_of(self, source: Source) -> str:
        if source.path == self.source.path:
            return self.uri
        shipped = _shipped_folder() / source.path.removeprefix(SHIPPED)
        path = shipped if source.path.startswith(SHIPPED) else Path(source.path).absolute()
        return from_fs_path(str(path)) or self.uri

    def imported(self, path: Span) -> Module | None:
        """The file that one of this one's imports names."""
        wanted = Path(self.source.path).parent / unquote(path.text).replace("\\", "/")
        identity = self.catalog.loader.host.identity
        found = (
            m for m in self.module.imports if identity(m.file.source.path) == identity(str(wanted))
        )
        return next(found, None)


class Documents:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._compiled: dict[str, Document] = {}
        self._stale: set[str] = set()
        self._binders = Binders()

    def edit(self, uri: str, text: str | None) -> set[str]:
        """Take a file's new text, or None if it is closed. Returns the open files affected."""
        if text is None:
            self._texts.pop(uri, None)
            self._compiled.pop(uri, None)
            self._stale.discard(uri)
        else:
            # A byte-order mark that reaches us holds a column.
            self._texts[uri] = f" {text[1:]}" if text.startswith("\ufeff") else text
            self._stale.add(uri)
        return self.touch(uri)

    def touch(self, uri: str) -> set[str]:
        """Note that a file has changed, in the editor or on disk."""
        identity = _identity(uri)
        self._stale |= {each for each, old in self._compiled.items() if identity in old.depends_on}
        return set(self._stale)

    def get(self, uri: str) -> Document | None:
        if uri in self._stale:
            self._compiled[uri] = self._compile(uri)
            self._stale.remove(uri)
        return self._compiled.get(uri)

    def _compile(self, uri: str) -> Document:
        buffers = _Buffers({_identity(each): text for each, text in self._texts.items()})
        loader = Loader(buffers, Overrides())
        module = loader.add(Source(_path(uri), self._texts[uri]))
        catalog = Catalog(
            loader, [module], max_candidates=_MOST_CANDIDATES, kept=self._binders, audience="gm"
        )
        designs: dict[Draft, list[Design]] = {}
        rulebook = None
        if Path(_identity(uri)).parent == _shipped_folder():
            diagnostics = module.file.diagnostics  # As a house file, it would clash with itself.
        else:
            result = catalog.build()
            diagnostics = result.diagnostics
            for design in result.designs:
                designs.setdefault(design.draft, []).append(design)
            rulebook = catalog.rulebook(module)
        earlier = self._compiled.get(uri)
        rulebook = rulebook or (earlier.rulebook if earlier else Shelf(()).rulebook())
        return Document(uri, catalog, module, diagnostics, designs, rulebook, buffers.asked)


def _path(uri: str) -> str:
    """A file that has never been saved has only its URI."""
    return to_fs_path(uri) or uri


def _identity(uri: str) -> str:
    return Host().identity(_path(uri))


def _shipped_folder() -> Path:
    return Path(str(resources.folder("rulebooks"))).resolve()
