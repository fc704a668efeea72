"""The declarations that a file can see, and the patches that a choice of rulebook puts in force."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache as once
from typing import TypeVar

from attrs import Factory, define

from vdesign.base import cache, limits, resources
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Problems,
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

# The names of the patches in force, in order, grouped by the rulebook or file that turns them on.
Layers = tuple[tuple[str, ...], ...]


@define
class Library:
    parts: dict[str, d.PartDecl] = Factory(dict)  # kinds too: a patch names either in the same way
    patches: dict[str, d.PatchDecl] = Factory(dict)
    rulebooks: dict[str, d.RulebookDecl] = Factory(dict)
    games: Sequence[str] = ()  # rulebooks that no rule file defines, for hints
    _needed: dict[d.PatchDecl, set[str]] = Factory(dict)

    def layers(self, name: str, span: Span | None, switches: Sequence[Switch]) -> Layers:
        """The patches of a rulebook after some switches."""
        layers: list[list[str]] = []
        for each in [*(book.switches for book in self.lineage(name, span)), switches]:
            layers = self._switched(layers, self._distinct(each))
        return tuple(tuple(self.patches[patch].name.text for patch in layer) for layer in layers)

    def needed_by(self, patch: d.PatchDecl) -> set[str]:
        """The keys of the patches that a patch needs, directly or not."""
        if patch not in self._needed:
            found, pending = set[str](), list(patch.needs)
            while pending:
                if key((name := pending.pop()).text) not in found:
                    found.add(key(name.text))
                    pending += find(self.patches, "patch", name.text, name.span).needs
                if len(found) > limits.NESTING:
                    message = f"the patch {patch.name.text} needs more than {limits.NESTING} others"
                    raise error_at("limit", message, patch.name.span)
            self._needed[patch] = found
        return self._needed[patch]

    def lineage(self, name: str, span: Span | None) -> list[d.RulebookDecl]:
        """A rulebook, after all the rulebooks that it extends."""
        if key(name) not in self.rulebooks:
            raise self._unknown_rulebook(name, span)
        lineage = [self.rulebooks[key(name)]]
        while base := lineage[0].base:
            if (book := find(self.rulebooks, "rulebook", base.text, base.span)) in lineage:
                raise error_at("cycle", f"the rulebook {base.text} extends itself", base.span)
            if len(lineage) > limits.NESTING:
                raise error_at("limit", f"more than {limits.NESTING} rulebooks deep", base.span)
            lineage.insert(0, book)
        return lineage

    def _unknown_rulebook(self, name: str, span: Span | None) -> Exception:
        if span is None and key(name) in map(key, self.games):
            message = f"{name} is another game, which only a file's `rulebook` line chooses"
            return UsageError(message)
        known = [book.name.text for book in self.rulebooks.values()]
        known += self.games if span else ()
        house = "`import` the file that defines it" if span else "give the file that defines it"
        return _unknown("rulebook", name, span, known, f"write {listing(known, 'or')}; or {house}")

    def _switched(self, layers: list[list[str]], wanted: dict[str, Switch]) -> list[list[str]]:
        """Add a layer. Switching a patch off also drops the earlier patches that need it."""

        def needs(name: str) -> set[str]:
            return self.needed_by(self.patches[name])

        off = {name for name, switch in wanted.items() if not switch.on}
        kept = [[name for name in layer if not off & {name, *needs(name)}] for layer in layers]
        earlier = {name for layer in kept for name in layer}
        added = {name: each for name, each in wanted.items() if each.on and name not in earlier}
        in_force = earlier | added.keys()
        unmet = (self._unmet(self.patches[n], added.get(n), in_force) for n in sorted(in_force))
        Problems(problem for problems in unmet for problem in problems).raise_if_any()
        # A patch applies after the patches that it needs.
        ranks = {name: (len(needs(name)), place) for place, name in enumerate(added)}
        runs = ((*sorted(needs(n) & added.keys(), key=ranks.__getitem__), n) for n in added)
        return [*kept, list(dict.fromkeys(name for run in runs for name in run))]

    def _distinct(self, switches: Iterable[Switch]) -> dict[str, Switch]:
        """The last switch of each patch. The caller may overrule a file, but a file not itself."""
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
    """The shipped declarations, and those of some files."""
    library, problems, declarations = Library(games=games), Problems(), list(shipped())
    for file in house:
        with problems:
            declarations += read_declarations(file)
    for declaration in declarations:
        with problems:
            match declaration:
                case d.PartDecl():
                    declare(library.parts, declaration)
                case d.PatchDecl():
                    declare(library.patches, declaration)
                case d.RulebookDecl():
                    declare(library.rulebooks, declaration)
    problems.raise_if_any()
    return library


def declare(namespace: dict[str, T], member: T) -> None:
    """Add a member under its name, which must be free."""
    if (earlier := namespace.setdefault(key(member.name.text), member)) is not member:
        hint = "choose another name" + (", or `replace` it" if member.origin.patch else "")
        message = f"`{member.name.text}` is already defined"
        first = ((earlier.name.span, "first defined here"),)
        problem = Diagnostic("repeated-name", message, member.name.span, hint, related=first)
        raise DiagnosticError(problem)


def find(namespace: Mapping[str, T], what: str, name: str, span: Span | None) -> T:
    """The member of some name. With no span, a wrong name is the caller's mistake."""
    if found := namespace.get(key(name)):
        return found
    known = [member.name.text for member in namespace.values()]
    raise _unknown(what, name, span, known, did_you_mean("", known, "`vdesign rules` lists them"))


def _unknown(
    what: str, name: str, span: Span | None, known: list[str], otherwise: str | None
) -> Exception:
    message, match = f"there is no {what} `{excerpt(name)}`", closest(name, known)
    if span is None:
        return UsageError(f"{message}; {f'did you mean `{match}`?' if match else otherwise}")
    code, hint = f"unknown-{what.split()[0]}", suggest(span, match) if match else otherwise
    return error_at(code, message, span, hint)


@once
def shipped() -> list[d.Member]:
    texts = resources.texts("rulebooks", ".wpn")

    def read() -> list[d.Member]:
        files = [parse_file(Source(SHIPPED + name, text)) for name, text in texts.items()]
        Problems(problem for file in files for problem in file.diagnostics).raise_if_any()
        return [declaration for file in files for declaration in read_declarations(file)]

    return cache.cached(read, "shipped", *texts, *texts.values())
