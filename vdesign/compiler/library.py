"""The definitions that a file can see, and which patches a choice of rulebook puts in force."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache as once
from typing import TypeVar

from attrs import Factory, define

from vdesign.base import cache, limits, resources
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    UsageError,
    error_at,
    suggest,
)
from vdesign.base.names import closest, did_you_mean, excerpt, key, listing
from vdesign.base.source import SHIPPED, Source, Span
from vdesign.syntax import declarations as d
from vdesign.syntax.files import File, Switch, parse_file
from vdesign.syntax.reader import read_declarations

T = TypeVar("T", bound=d.Member)

# The names of the patches in force, in order, grouped by who switched them on.
Layers = tuple[tuple[str, ...], ...]


@define
class Library:
    parts: dict[str, d.PartDecl] = Factory(dict)  # kinds too: a patch names either in the same way
    patches: dict[str, d.PatchDecl] = Factory(dict)
    rulebooks: dict[str, d.RulebookDecl] = Factory(dict)
    games: Sequence[str] = ()  # rulebooks that no rule file defines, for hints
    _needed: dict[str, set[str]] = Factory(dict)

    def layers(self, name: str, span: Span | None, switches: Sequence[Switch]) -> Layers:
        """The patches of a rulebook after some switches."""
        layers: list[dict[str, Switch]] = []
        for each in [*(book.switches for book in self.lineage(name, span)), switches]:
            self._switch(layers, each)
        return tuple(tuple(self.patches[patch].name.text for patch in layer) for layer in layers)

    def needed_by(self, patch: d.PatchDecl) -> set[str]:
        """The keys of all that a patch needs, directly or not."""
        if patch.name.text not in self._needed:
            self._needed[patch.name.text] = self._needs(patch)
        return self._needed[patch.name.text]

    def _needs(self, patch: d.PatchDecl) -> set[str]:
        found: set[str] = set()
        pending = list(patch.needs)
        while pending:
            name = pending.pop()
            if key(name.text) not in found:
                found.add(key(name.text))
                pending += find(self.patches, "patch", name.text, name.span).needs
            if len(found) > limits.NESTING:
                message = f"the patch {patch.name.text} needs more than {limits.NESTING} others"
                raise error_at("limit", message, patch.name.span)
        return found

    def lineage(self, name: str, span: Span | None) -> list[d.RulebookDecl]:
        if key(name) not in self.rulebooks:
            raise self._unknown_rulebook(name, span)
        lineage = [self.rulebooks[key(name)]]
        while base := lineage[0].base:
            book = find(self.rulebooks, "rulebook", base.text, base.span)
            if any(book is each for each in lineage):
                raise error_at("cycle", f"the rulebook {base.text} extends itself", base.span)
            if len(lineage) > limits.NESTING:
                raise error_at("limit", f"more than {limits.NESTING} rulebooks deep", base.span)
            lineage.insert(0, book)
        return lineage

    def _unknown_rulebook(self, name: str, span: Span | None) -> Exception:
        known = [book.name.text for book in self.rulebooks.values()]
        if span is None and key(name) in map(key, self.games):
            return UsageError(
                f"{name} is another game, which only a file's `rulebook` line chooses"
            )
        known += self.games if span else ()
        house = "`import` the file that defines it" if span else "give the file that defines it"
        otherwise = f"write {listing(known, 'or')}; or {house}"
        return _unknown("rulebook", name, span, closest(name, known), otherwise)

    def _switch(self, layers: list[dict[str, Switch]], switches: Iterable[Switch]) -> None:
        """Add a layer. Switching a patch off takes with it the earlier patches that need it."""
        wanted = self._distinct(switches)
        off = {name for name, switch in wanted.items() if not switch.on}
        for layer in layers:
            for name in list(layer):
                if name in off or off & self.needed_by(self.patches[name]):
                    del layer[name]
        earlier = {name for layer in layers for name in layer}
        added = {name: each for name, each in wanted.items() if each.on and name not in earlier}
        in_force = earlier | added.keys()
        problems = [
            problem
            for name in sorted(in_force)
            for problem in self._unmet(self.patches[name], added.get(name), in_force)
        ]
        if problems:
            raise DiagnosticError(*problems)
        layers.append({})
        places = {name: place for place, name in enumerate(added)}
        for name in added:
            needs = [each for each in self.needed_by(self.patches[name]) if each in added]
            needs.sort(key=lambda each: (len(self.needed_by(self.patches[each])), places[each]))
            layers[-1] |= {each: added[each] for each in (*needs, name)}

    def _distinct(self, switches: Iterable[Switch]) -> dict[str, Switch]:
        """The last word on each patch. The caller may overrule a file, but a file not itself."""
        wanted: dict[str, Switch] = {}
        for switch in switches:
            name = key(find(self.patches, "patch", switch.patch, switch.span).name.text)
            earlier = wanted.get(name, switch)
            if earlier.on != switch.on and bool(earlier.span) == bool(switch.span):
                message, span = f"{switch.patch} is switched both on and off", switch.span
                raise error_at("conflict", message, span) if span else UsageError(message)
            wanted[name] = switch
        return wanted

    def _unmet(
        self, patch: d.PatchDecl, switch: Switch | None, in_force: set[str]
    ) -> Iterator[Diagnostic]:
        title, span = patch.name.text, (switch and switch.span) or patch.name.span
        if key(title) in self.needed_by(patch):
            yield Diagnostic("cycle", f"the patch {title} needs itself", patch.name.span)
        for name in patch.needs:
            if key(name.text) not in in_force:
                message = f"the patch {title} needs {name.text}, which is off"
                yield Diagnostic("patch-needs", message, span, f"add `with {name.text}`")
        for name in patch.excludes:
            find(self.patches, "patch", name.text, name.span)
            if key(name.text) in in_force:
                message = f"the patch {title} cannot be used with {name.text}"
                yield Diagnostic("conflict", message, span, f"add `without {name.text}`")


def library_of(house: Iterable[File], games: Sequence[str] = ()) -> Library:
    """The shipped definitions, and those of some files."""
    library = Library(games=games)
    problems: list[Diagnostic] = []
    definitions = list(shipped())
    for file in house:
        try:
            definitions += read_declarations(file)
        except DiagnosticError as error:
            problems += error.diagnostics
    for definition in definitions:
        match definition:
            case d.PartDecl():
                problems += declare(library.parts, definition)
            case d.PatchDecl():
                problems += declare(library.patches, definition)
            case d.RulebookDecl():
                problems += declare(library.rulebooks, definition)
    if problems:
        raise DiagnosticError(*problems)
    return library


def declare(namespace: dict[str, T], member: T) -> list[Diagnostic]:
    """Add a member under its name, or say that the name is taken."""
    earlier = namespace.setdefault(key(member.name.text), member)
    if earlier is member:
        return []
    hint = "choose another name" + (", or `replace` it" if member.origin.patch else "")
    message = f"`{member.name.text}` is already defined"
    first = ((earlier.name.span, "first defined here"),)
    return [Diagnostic("repeated-name", message, member.name.span, hint, related=first)]


def find(namespace: Mapping[str, T], what: str, name: str, span: Span | None) -> T:
    if found := namespace.get(key(name)):
        return found
    known = [member.name.text for member in namespace.values()]
    otherwise = did_you_mean("", known, "`vdesign rules` lists them")
    raise _unknown(what, name, span, closest(name, known), otherwise)


def _unknown(
    what: str, name: str, span: Span | None, match: str | None, otherwise: str | None
) -> Exception:
    message = f"there is no {what} `{excerpt(name)}`"
    if span is None:
        return UsageError(f"{message}; {f'did you mean `{match}`?' if match else otherwise}")
    code, hint = f"unknown-{what.split()[0]}", suggest(span, match) if match else otherwise
    return error_at(code, message, span, hint)


@once
def shipped() -> list[d.Member]:
    texts = resources.texts("rulebooks", ".wpn")

    def read() -> list[d.Member]:
        files = [parse_file(Source(SHIPPED + name, text)) for name, text in texts.items()]
        if problems := [problem for file in files for problem in file.diagnostics]:
            raise DiagnosticError(*problems)
        return [definition for file in files for definition in read_declarations(file)]

    return cache.cached(read, "shipped", *texts, *texts.values())
