"""The rules that a file's designs are built under, each kind compiled when it is first needed.

Each result is cached, so a warm run gets its programs without importing the compiler.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache as once
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import Factory, define

from vdesign.base import cache, resources
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.runtime.program import Program
from vdesign.syntax.files import File, Switch

if TYPE_CHECKING:
    from vdesign.compiler.library import Layers, Library
    from vdesign.compiler.lower_declarations import LoweredKind
    from vdesign.compiler.members import Members
    from vdesign.compiler.patching import PatchedKinds
    from vdesign.runtime.ir import Key, Node

DEFAULT = "lloyd"
# Rulebooks whose designs are profiles, checked by `vdesign.games` rather than by rule files.
GAMES = ("d100", "sixth-world", "altwar")


@once
def _shipped_digest() -> str:
    texts = resources.texts("rulebooks", ".wpn")
    return cache.digest(*texts, *texts.values())


@define(eq=False, slots=False)
class Shelf:
    """The shipped declarations together with those of some house files."""

    house: tuple[File, ...]
    _rulebooks: dict[str, Rulebook] = Factory(dict)
    _patched: dict[Layers, PatchedKinds] = Factory(dict)
    _checked: dict[tuple[Layers, str], LoweredKind] = Factory(dict)

    @cached_property
    def digest(self) -> str:
        sources = [file.source for file in self.house]
        texts = (text for source in sources for text in (source.path, source.text))
        return cache.digest(_shipped_digest(), *texts)

    @cached_property
    def _library(self) -> Library | DiagnosticError:
        from vdesign.compiler.library import library_of

        try:
            return library_of(self.house, GAMES)
        except DiagnosticError as error:
            return error

    @property
    def library(self) -> Library:
        if isinstance(self._library, DiagnosticError):
            raise DiagnosticError(*self._library.diagnostics)
        return self._library

    def rulebook(
        self, name: str = DEFAULT, span: Span | None = None, switches: Sequence[Switch] = ()
    ) -> Rulebook:
        choice = repr((key(name), [(key(s.patch), s.on, s.span is None) for s in switches]))

        def select() -> tuple[str, Layers, Layers, tuple[str, ...]]:
            library = self.library
            layers = library.layers(name, span, switches)
            kinds = tuple(kind.name.text for kind in self.patched(layers).in_force.values())
            title = library.rulebooks[key(name)].name.text
            return title, layers, library.layers(name, span, ()), kinds

        if choice not in self._rulebooks:
            selection = cache.cached(select, "rulebook", self.digest, choice)
            self._rulebooks[choice] = Rulebook(self, *selection)
        return self._rulebooks[choice]

    def verify(self, file: File) -> tuple[Diagnostic, ...]:
        """The mistakes in one house file's declarations, even those that no design meets."""

        def check() -> None:
            from vdesign.compiler.verification import verify

            verify(self.library, file, DEFAULT, self.checked)

        try:
            cache.cached(check, "verified", self.digest, file.source.path)
        except DiagnosticError as error:
            return error.diagnostics
        return ()

    def patched(self, layers: Layers) -> PatchedKinds:
        from vdesign.compiler.patching import PatchedKinds

        if layers not in self._patched:
            self._patched[layers] = PatchedKinds(self.library, layers)
        return self._patched[layers]

    def checked(self, layers: Layers, kind: str) -> LoweredKind:
        """A kind with every member checked and lowered."""
        from vdesign.compiler.lower_declarations import LoweredKind

        if (layers, kind) not in self._checked:
            with self.within_limits(kind):
                self._checked[layers, kind] = LoweredKind(self.patched(layers), kind).check()
        return self._checked[layers, kind]

    @contextmanager
    def within_limits(self, kind: str) -> Iterator[None]:
        """Python's own compiler has limits, which hundreds of modifiers on one rule can reach."""
        try:
            yield
        except (RecursionError, MemoryError, SyntaxError):
            if not self.house:
                raise
            span = Span(self.house[-1].source, 0, 0)
            message = f"a rule of {kind} is too intricate to compile"
            raise error_at("limit", message, span, "split the largest into several") from None


@define(eq=False, slots=False)
class Rulebook:
    shelf: Shelf
    name: str
    layers: Layers
    unswitched: Layers  # the layers of the named rulebook alone
    kinds: tuple[str, ...]
    _programs: dict[str, Program | DiagnosticError] = Factory(dict)
    _lowered: dict[str, LoweredKind] = Factory(dict)

    @cached_property
    def patches(self) -> tuple[str, ...]:
        return tuple(patch for layer in self.layers for patch in layer)

    @cached_property
    def title(self) -> str:
        """The name and any patches switched: `lloyd with gas-guns, without gatling-rof`."""
        usual = [patch for layer in self.unswitched for patch in layer]
        common = set(usual).intersection(self.patches)
        on = ", ".join(patch for patch in self.patches if patch not in common)
        off = ", ".join(patch for patch in usual if patch not in common)
        switched = "; ".join(filter(None, [on and f"with {on}", off and f"without {off}"]))
        return f"{self.name} {switched}".rstrip()

    def kind(self, written: str) -> str | None:
        return next((kind for kind in self.kinds if key(kind) == key(written)), None)

    def digest(self, kind: str) -> str:
        """A hash of a kind's sources, leaving out the house rules if none reaches the kind."""
        shelf, layers = self.shelf, self.layers
        if shelf.house and kind in self._untouched:
            shelf, layers = Shelf(()), self._untouched[kind]
        return cache.digest(shelf.digest, kind, *map(repr, filter(None, layers)))

    @cached_property
    def _untouched(self) -> dict[str, Layers]:
        def find() -> dict[str, Layers]:
            patches = self.shelf.library.patches.values()
            house = {patch.name.text for patch in patches if patch.origin.is_house_rule}
            book = tuple(tuple(name for name in each if name not in house) for each in self.layers)
            return dict.fromkeys(self.shelf.patched(self.layers).untouched(), book)

        return cache.cached(find, "untouched", self.shelf.digest, repr(self.layers))

    def program(self, kind: str) -> Program:
        def generate() -> Program:
            from vdesign.compiler.codegen import generate

            return generate(self.shelf.checked(self.layers, kind))

        if kind not in self._programs:
            try:
                ingredients = "program", self.digest(kind)
                with self.shelf.within_limits(kind):
                    self._programs[kind] = compiled = cache.cached(generate, *ingredients)
                    compiled.run  # noqa: B018 - compiles it
            except DiagnosticError as error:
                self._programs[kind] = error
        if isinstance(program := self._programs[kind], DiagnosticError):
            raise DiagnosticError(*program.diagnostics)
        return program

    def core(self, kind: str) -> dict[Key, tuple[Node, tuple[str, ...], frozenset[str]]]:
        """Each definition's body, its parameters and the inputs that it reads, for a search."""

        def lower() -> dict[Key, tuple[Node, tuple[str, ...], frozenset[str]]]:
            from vdesign.compiler.graph import inputs_read

            definitions = self.shelf.checked(self.layers, kind).definitions
            reads = inputs_read(definitions)
            return {name: (d.body, d.parameters, reads[name]) for name, d in definitions.items()}

        return cache.cached(lower, "core", self.digest(kind))

    def members(self, path: str) -> Members:
        """The declarations of a kind, or of an entry such as `loadout.weapon`, once patched."""
        return self.shelf.patched(self.layers).members(path)

    def lowered(self, path: str) -> LoweredKind:
        """A kind or an entry whose members are each lowered when first read."""
        from vdesign.compiler.lower_declarations import LoweredKind

        if path not in self._lowered:
            self._lowered[path] = LoweredKind(self.shelf.patched(self.layers), path)
        return self._lowered[path]
