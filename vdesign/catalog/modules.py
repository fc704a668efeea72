"""Load files with their imports, and say what each can see: designs, and rules."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Hint,
    error_at,
    suggest,
)
from vdesign.base.host import SUFFIX, Host, is_wpn
from vdesign.base.names import closest, excerpt, key, title_key
from vdesign.base.source import Source, Span
from vdesign.compiler.rulebook import DEFAULT, Rulebook, Shelf
from vdesign.compiler.rulebook import GAMES as GAMES
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import File, Switch, parse_file, phrase_span, spoken
from vdesign.syntax.parsers import quote, unquote

_GAMES = {key(game): game for game in GAMES}


class Overrides(NamedTuple):
    """The caller's choice of rules, which wins over each file's own."""

    rulebook: str | None = None
    switches: tuple[Switch, ...] = ()


@define(eq=False, slots=False)
class Module:
    file: File
    imports: list[Module] = Factory(list)
    lost_import: bool = False
    depth: int = 0  # of its longest chain of imports

    @cached_property
    def drafts(self) -> dict[str, Draft]:
        """By the key of its name, the first design of each name."""
        return {title_key(draft.name): draft for draft in reversed(self.file.drafts)}

    @cached_property
    def game(self) -> str | None:
        """The other game that this file is for, if it is not for GURPS."""
        chosen = self.file.rulebook
        return _GAMES.get(key(chosen.text)) if chosen else None

    @cached_property
    def visible(self) -> list[Module]:
        """This module and all that it imports, directly or not, nearest first."""
        found = {self: None}
        queue = [self]
        for module in queue:
            new = [each for each in dict.fromkeys(module.imports) if each not in found]
            found |= dict.fromkeys(new)
            queue += new
        return queue

    @cached_property
    def rulebook_names(self) -> list[str]:
        """Of the rulebooks defined here."""
        books = (tree for tree in self.file.definitions if tree.data == "rulebook")
        return [spoken(phrase_span(self.file.source, book.children[0])) for book in books]

    @cached_property
    def defined(self) -> set[str]:
        """The keys of the rulebooks and patches defined here."""
        return {
            key(phrase_span(self.file.source, tree.children[0]).text)
            for definition in self.file.definitions
            for tree in definition.find_pred(lambda each: each.data in ("rulebook", "patch"))
        }

    def find(self, name: str, span: Span) -> Draft:
        """The design of this name: this file's own, or else the one among its imports."""
        wanted = title_key(name)
        if own := self.drafts.get(wanted):
            return own
        found = [module.drafts[wanted] for module in self.visible if wanted in module.drafts]
        if len(found) == 1:
            return found[0]
        if found:
            places = tuple((draft.title, "one is here") for draft in found)
            message = f'more than one imported design is called "{excerpt(name)}"'
            raise DiagnosticError(Diagnostic("ambiguous-design", message, span, related=places))
        if any(module.file.lost_designs for module in self.visible):
            raise DiagnosticError()  # It may be the one that a syntax error hides.
        known = [draft.name for module in self.visible for draft in module.file.drafts[:200]]
        match = closest(name, known)
        hint: Hint = "define it here, or `import` its file"
        if match:
            hint = suggest(span, quote(match), "did you mean {}?")
        raise error_at("unknown-design", f'there is no design "{excerpt(name)}"', span, hint)


@define(eq=False)
class Loader:
    """Parses each file once, however many import it."""

    host: Host
    overrides: Overrides
    modules: dict[Source, Module] = Factory(dict)
    diagnostics: list[Diagnostic] = Factory(list)
    folders: list[str] = Factory(list)  # those that were asked for
    _by_identity: dict[str, Module] = Factory(dict)
    _imported: dict[tuple[str, str], Module] = Factory(dict)
    _loading: list[Module] = Factory(list)
    _shelves: dict[tuple[File, ...], Shelf] = Factory(dict)
    _verified: dict[Module, bool] = Factory(dict)
    _by_header: dict[tuple[str, tuple[Module, ...]], Rulebook] = Factory(dict)
    _definers: dict[str, list[Module]] = Factory(dict)

    def under(self, overrides: Overrides) -> Loader:
        """The same files, not parsed again, under another choice of rules."""
        problems = [*self.diagnostics]
        return evolve(self, overrides=overrides, diagnostics=problems, verified={}, by_header={})

    def open_all(self, path: str) -> list[Module]:
        """A file, or those under a folder. What cannot be read goes to `diagnostics`."""
        modules, paths = [], []
        if self.host.is_folder(path):
            self.folders.append(path)
        with self._reporting():
            paths = self.host.files_at(path)
        for each in paths:
            with self._reporting():
                modules.append(self.open(each))
        return modules

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as error:
            self.diagnostics += error.diagnostics

    def open(self, path: str) -> Module:
        identity = self.host.identity(path)
        return self._by_identity.get(identity) or self._add(self.host.read(path), identity)

    def add(self, source: Source) -> Module:
        return self._add(source, self.host.identity(source.path))

    def _add(self, source: Source, identity: str) -> Module:
        latest = next(reversed(self.modules.values()), None)
        module = self.modules[source] = Module(parse_file(source, latest.file if latest else None))
        self._by_identity[identity] = module
        self.diagnostics += module.file.diagnostics
        self._loading.append(module)
        for span in module.file.imports:
            try:
                module.imports.append(self._import(span))
            except DiagnosticError as error:
                self.diagnostics += error.diagnostics
                module.lost_import = True
        self._loading.pop()
        module.depth = max((each.depth + 1 for each in module.imports), default=0)
        return module

    def rulebook(self, module: Module) -> Rulebook:
        """The rules for a module's designs. Mistakes in house rules go to `diagnostics`."""
        file = module.file
        peculiar = file.switches or file.definitions or file.lost_rules or module.lost_import
        if peculiar or not file.rulebook:
            return self._rulebook(module)
        header = file.rulebook.text, tuple(module.imports)  # Most files of a campaign share theirs.
        if header not in self._by_header:
            self._by_header[header] = self._rulebook(module)
        return self._by_header[header]

    def _rulebook(self, module: Module) -> Rulebook:
        seen = self._sees(module)
        if not all([self._is_sound(each) for each in seen]):  # noqa: C419
            raise DiagnosticError()
        shelf = self._shelf(seen)
        chosen, switches = module.file.rulebook, [*module.file.switches, *self.overrides.switches]
        if self.overrides.rulebook:
            return shelf.rulebook(self.overrides.rulebook, None, switches)
        if not chosen and not switches and module.file.drafts:
            self.diagnostics += _unchosen_rulebook(module)
        return shelf.rulebook(spoken(chosen) if chosen else DEFAULT, chosen, switches)

    def shelf(self, module: Module) -> Shelf:
        return self._shelf(self._sees(module))

    def _shelf(self, modules: list[Module]) -> Shelf:
        files = (module.file for module in modules if module.file.definitions)
        house = tuple(sorted(files, key=lambda file: file.source.path))
        if house not in self._shelves:
            self._shelves[house] = Shelf(house)
        return self._shelves[house]

    def _sees(self, module: Module) -> list[Module]:
        """What the caller names, any file of the run may define, if the module's own do not."""
        rulebook, switches = self.overrides
        if not (rulebook or switches):
            return module.visible
        seen = dict.fromkeys(module.visible)
        for name in filter(None, (rulebook, *(switch.patch for switch in switches))):
            if name not in self._definers:
                everywhere = self.modules.values()
                self._definers[name] = [each for each in everywhere if key(name) in each.defined]
            if (definers := self._definers[name]) and seen.keys().isdisjoint(definers):
                seen |= dict.fromkeys(definers[0].visible)
        return list(seen)

    def _is_sound(self, module: Module) -> bool:
        if module not in self._verified:
            sound = not any(each.lost_import or each.file.lost_rules for each in module.visible)
            if sound and module.file.definitions:
                problems = self._shelf(module.visible).verify(module.file)
                self.diagnostics += problems
                sound = not problems
            self._verified[module] = sound
        return self._verified[module]

    def _import(self, span: Span) -> Module:
        """A folder's files mostly have the same imports, which need finding only once."""
        wanted = os.path.split(span.source.path)[0], span.text
        if wanted not in self._imported:
            self._imported[wanted] = self._find_import(span)
        return self._imported[wanted]

    def _find_import(self, span: Span) -> Module:
        written = unquote(span.text).replace("\\", "/")
        path = os.path.normpath(Path(span.source.path).parent / written)
        if not (is_wpn(path) and is_wpn(self.host.identity(path))):
            raise error_at("bad-import", f"only {SUFFIX} files can be imported", span)
        if len(self._loading) > limits.NESTING:
            raise _too_deep(span)
        try:
            module = self.open(path)
        except DiagnosticError as error:
            (cause,) = error.diagnostics
            message = f"cannot import {excerpt(written)}: {cause.message}"
            hint: Hint = cause.hint
            if cause.code == "no-file" and (match := self.host.similar_file(path)):
                hint = suggest(
                    span, quote(written.removesuffix(Path(path).name) + match), "did you mean {}?"
                )
            raise error_at(cause.code, message, span, hint) from None
        if module in self._loading:
            ring = [*self._loading[self._loading.index(module) :], module]
            names = " → ".join(Path(each.file.source.path).name for each in ring)
            raise error_at("cycle", f"these files import each other: {names}", span)
        if module.depth >= limits.NESTING:  # It was loaded earlier, from nearer the top.
            raise _too_deep(span)
        return module


def _too_deep(span: Span) -> DiagnosticError:
    return error_at("limit", f"imports nest more than {limits.NESTING} deep", span)


def _unchosen_rulebook(module: Module) -> Iterator[Diagnostic]:
    """House rules do nothing until a file names them, and nothing else would say so."""
    if names := [name for each in (module, *module.imports) for name in each.rulebook_names]:
        name = excerpt(names[-1])
        message = f"this file's designs follow {DEFAULT}, and not the house rulebook {name}"
        hint = f"add a line `rulebook {name}`, or else `rulebook {DEFAULT}`"
        yield Diagnostic("unchosen-rulebook", message, module.file.drafts[0].title, hint, "warning")
