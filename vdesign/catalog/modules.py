"""Load files with their imports, and say what each can see: designs, and rules."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Hint, Problems, error_at, suggest
from vdesign.base.host import SUFFIX, Host, file_error, is_wpn, portable, relative
from vdesign.base.names import closest, excerpt, key, listing, title_key
from vdesign.base.source import Source, Span
from vdesign.compiler.rulebook import DEFAULT, Rulebook, Shelf
from vdesign.compiler.rulebook import GAMES as GAMES
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import File, Switch, parse_file, phrase_span, spoken
from vdesign.syntax.parsers import quote, unquote

T = TypeVar("T")

# A hint is a search among names, so without bounds n mistakes would cost n² steps.
_MOST_NAMES_SEARCHED = 200
_MOST_FILES_HINTED = 20
_MOST_RELATED = 5
_SWITCH = re.compile(r"(?:^|\s)(with|without)\s", re.IGNORECASE)

_GAMES = {key(game): game for game in GAMES}


class Overrides(NamedTuple):
    """The caller's choice of rules, which wins over each file's own."""

    rulebook: str | None = None
    switches: tuple[Switch, ...] = ()

    @classmethod
    def read(cls, text: str) -> Overrides:
        """From text such as `lloyd with a, b without c`. Each part is optional."""
        rulebook, *clauses = (part.strip(" ;,") for part in _SWITCH.split(text))
        switches = (
            Switch(patch.strip(), word.lower() == "with")
            for word, patches in zip(clauses[::2], clauses[1::2], strict=True)
            for patch in patches.split(",")
        )
        return cls(rulebook or None, tuple(switches))

    def __str__(self) -> str:
        on, off = (", ".join(s.patch for s in self.switches if s.on is on) for on in (True, False))
        words = self.rulebook or "own rules", on and f"with {on}", off and f"without {off}"
        return " ".join(filter(None, words))

    def switched(self, on: Iterable[str] = (), off: Iterable[str] = ()) -> Overrides:
        """With further switches, which take the place of any earlier ones of the same patches."""
        added = [Switch(patch, True) for patch in on] + [Switch(patch, False) for patch in off]
        overruled = {key(switch.patch) for switch in added}
        kept = (switch for switch in self.switches if key(switch.patch) not in overruled)
        return Overrides(self.rulebook, (*kept, *added))


@define(eq=False, slots=False)
class Module:
    """A file, and what it gains from its imports."""

    file: File
    identity: str
    bit: int  # the bit that stands for this module in any `reach`
    holders: dict[str, list[Module]]  # the run's modules, by the key of each design's name
    imports: list[Module] = Factory(list)
    lost_import: bool = False
    # `link` works these out from the direct imports alone, as thousands may share one large index.
    depth: int = 0  # of its longest chain of imports
    reach: int = 0  # the visible modules, as a bit set
    house: tuple[Module, ...] = ()  # the visible modules that define rules
    lost_rules: bool = False  # whether an error in a visible module may hide some of the rules
    lost_designs: bool = False  # or may hide a design
    offers: tuple[str, ...] = ()  # the house rulebooks that it hands on to a file that names none
    _members: dict[str, Draft] = Factory(dict)  # each family, by the keys of its members' names

    def link(self) -> None:
        file, imports = self.file, self.imports
        self.depth = max((each.depth + 1 for each in imports), default=0)
        self.reach = 1 << self.bit
        for each in imports:
            self.reach |= each.reach
        self.house = _union([(self,) if file.definitions else (), *(i.house for i in imports)])
        self.lost_rules = file.lost_rules or self.lost_import or any(i.lost_rules for i in imports)
        self.lost_designs = file.lost_designs or any(each.lost_designs for each in imports)
        if file.rulebook and file.drafts and not self.game:
            known = (name for each in self.house for name in each.rulebook_names)
            self.offers = tuple(name for name in known if key(name) == key(file.rulebook.text))
        else:
            self.offers = self.rulebook_names or _union(each.offers for each in imports)
        for name in self.drafts:
            self.holders[name].append(self)

    @cached_property
    def drafts(self) -> dict[str, Draft]:
        """By the key of its name, the first design of each name."""
        return {title_key(draft.name): draft for draft in reversed(self.file.drafts)}

    @cached_property
    def game(self) -> str | None:
        """The other game that this file is for, if it is not for GURPS."""
        chosen = self.file.rulebook
        return _GAMES.get(key(chosen.text)) if chosen else None

    @property
    def rulebook_name(self) -> str:
        """The one that the file names, or the only house rulebook on offer, or the default."""
        if self.file.rulebook:
            return spoken(self.file.rulebook)
        return self.offers[0] if len(self.offers) == 1 else DEFAULT

    @cached_property
    def rulebook_names(self) -> tuple[str, ...]:
        """The names of the rulebooks defined in this file."""
        books = (tree for tree in self.file.definitions if tree.data == "rulebook")
        return tuple(spoken(phrase_span(self.file.source, book.children[0])) for book in books)

    @cached_property
    def defined(self) -> set[str]:
        """The keys of the rulebooks and patches defined here."""
        return {
            key(phrase_span(self.file.source, tree.children[0]).text)
            for definition in self.file.definitions
            for tree in definition.find_pred(lambda each: each.data in ("rulebook", "patch"))
        }

    @property
    def visible(self) -> list[Module]:
        """This module and all that it imports, directly or not."""
        return list(self._nearest_first())

    def _nearest_first(self) -> Iterator[Module]:
        yield self
        found, queue = {self}, [self]
        for module in queue:
            for each in module.imports:
                if each not in found:
                    found.add(each)
                    queue.append(each)
                    yield each

    def heading_problems(self, draft: Draft) -> Iterator[Diagnostic]:
        """Mistakes in a design's name and braces, whatever its rules."""
        if not draft.name:
            yield Diagnostic("missing-name", "this design has no name", draft.title)
        elif len(draft.name) > limits.NAME_LENGTH:
            message = f"a name may have {limits.NAME_LENGTH} characters"
            yield Diagnostic("limit", message, draft.title, "put the rest in its `description`")
        elif (first := self.drafts[title_key(draft.name)]) is not draft:
            message = f'this file already has a design called "{excerpt(first.name)}"'
            related = ((first.title, "the first is here"),)
            yield Diagnostic("repeated-name", message, draft.title, related=related)
        if draft.end is None:
            message = f'"{excerpt(draft.name)}" has no closing brace'
            yield Diagnostic("unclosed-brace", message, draft.title, "add `}` after its last line")

    def claim_names(self, family: Draft, names: Iterable[str]) -> None:
        """Refuse a family member's name if another design of the file has it."""
        for name in names:
            wanted = title_key(name)
            other = self.drafts.get(wanted) or self._members.setdefault(wanted, family)
            if other is not family:
                message = (
                    f'this family has a member called "{excerpt(name)}", but the name is taken'
                )
                related = ((other.title, "it is taken here"),)
                raise DiagnosticError(
                    Diagnostic("repeated-name", message, family.title, related=related)
                )

    def _sees(self, other: Module) -> bool:
        return bool(self.reach >> other.bit & 1)

    def named(self, name: str) -> list[Draft]:
        """The design of this name in this file, or else a few of those among its imports."""
        wanted = title_key(name)
        if own := self.drafts.get(wanted):
            return [own]
        holders = self.holders.get(wanted, ())
        if len(holders) <= self.reach.bit_count():
            found = filter(self._sees, holders)
        else:
            found = filter(lambda each: wanted in each.drafts, self._nearest_first())
        return [each.drafts[wanted] for each in islice(found, _MOST_RELATED)]

    def find(self, name: str, span: Span) -> Draft:
        """The one design that a name stands for here."""
        return self._only(self.named(name), name, span)

    def find_for_input(self, name: str, span: Span) -> Draft:
        """As `find`, but skipping profiles, which often share the name of their `design`."""
        if not self.game:
            return self.find(name, span)
        wanted = title_key(name)
        holders = list(filter(self._sees, self.holders.get(wanted, ())))
        found = [each.drafts[wanted] for each in holders if not each.game]
        if holders and not found:
            message = f'there is no GURPS design "{excerpt(name)}", only a profile'
            hint = "`import` the design's file; to copy another profile, use `like`"
            raise error_at("unknown-design", message, span, hint)
        return self._only(found, name, span)

    def _only(self, found: list[Draft], name: str, span: Span) -> Draft:
        if len(found) == 1:
            return found[0]
        if found:
            places = tuple((draft.title, "one is here") for draft in found)
            message = f'more than one imported design is called "{excerpt(name)}"'
            raise DiagnosticError(Diagnostic("ambiguous-design", message, span, related=places))
        if self.lost_designs:
            raise DiagnosticError()  # It may be the one that a syntax error hides.
        modules = islice(self._nearest_first(), _MOST_NAMES_SEARCHED)
        drafts = islice(chain(*(each.file.drafts for each in modules)), _MOST_NAMES_SEARCHED)
        hint: Hint = "define it here, or `import` its file"
        if match := closest(name, (draft.name for draft in drafts)):
            hint = suggest(span, quote(match), "did you mean {}?")
        raise error_at("unknown-design", f'there is no design "{excerpt(name)}"', span, hint)


def _union(groups: Iterable[tuple[T, ...]]) -> tuple[T, ...]:
    first, *others = list(filter(None, groups)) or [()]
    return tuple(dict.fromkeys(chain(first, *others))) if others else first


@define(eq=False)
class Loader:
    """Parses each file once, however many import it. Its paths have `/` on every system."""

    host: Host
    overrides: Overrides
    modules: dict[Source, Module] = Factory(dict)
    diagnostics: Problems = Factory(Problems)
    folders: list[str] = Factory(list)  # the folders that were asked for
    locks: list[str] = Factory(list)  # the lock files under them
    _holders: dict[str, list[Module]] = Factory(lambda: defaultdict(list))
    _by_identity: dict[str, Module] = Factory(dict)
    _imported: dict[tuple[str, str, str], Module] = Factory(dict)
    _similar: dict[str, str | None] = Factory(dict)  # the name likeliest meant, by missing file
    _loading: list[Module] = Factory(list)
    _shelves: dict[tuple[Module, ...], Shelf] = Factory(dict)
    _verified: dict[Module, bool] = Factory(dict)
    _definers: dict[str, list[Module]] = Factory(dict)

    def under(self, overrides: Overrides) -> Loader:
        """The same files, not parsed again, under another choice of rules."""
        return evolve(
            self, overrides=overrides, diagnostics=Problems(self.diagnostics), verified={}
        )

    def open_all(self, path: str) -> list[Module]:
        """A file, or those under a folder. What cannot be read goes to `diagnostics`."""
        modules, paths = [], [path]
        if self.host.is_folder(path):
            found = self.host.scan(path)
            self.folders.append(portable(path))
            self.locks += found.locks
            self.diagnostics += found.problems
            if not (paths := found.files):
                message = f"this folder has no {SUFFIX} files"
                self.diagnostics += file_error(portable(path), "no-file", message).diagnostics
        for each in paths:
            with self.diagnostics:
                modules.append(self.open(each))
        return modules

    def open(self, path: str) -> Module:
        path, identity = portable(path), self.host.identity(path)
        if identity in self._by_identity:
            return self._by_identity[identity]
        try:
            source = self.host.read(path)
        except DiagnosticError as error:
            (cause,) = error.diagnostics
            if cause.code != "no-file" or not (match := self._likeliest(path)):
                raise
            hint = f"did you mean `{_beside(path, match)}`?"
            raise error_at(cause.code, cause.message, cause.span, hint) from None
        return self._add(source, identity)

    def add(self, source: Source) -> Module:
        return self._add(source, self.host.identity(source.path))

    def _add(self, source: Source, identity: str) -> Module:
        module = Module(parse_file(source), identity, len(self.modules), self._holders)
        self.modules[source] = self._by_identity[identity] = module
        self.diagnostics += module.file.diagnostics
        self._loading.append(module)
        for span in module.file.imports:
            with self.diagnostics:
                module.imports.append(self._import(module, span))
        self._loading.pop()
        module.lost_import = len(module.imports) < len(module.file.imports)
        module.link()
        self.diagnostics += _idle_switches(module)
        return module

    def _likeliest(self, path: str) -> str | None:
        if path not in self._similar and len(self._similar) < _MOST_FILES_HINTED:
            self._similar[path] = self.host.similar_file(path)
        return self._similar.get(path)

    def _import(self, importer: Module, span: Span) -> Module:
        """A folder's files mostly have the same imports, which need finding only once."""
        folder, real = os.path.split(span.source.path)[0], os.path.split(importer.identity)[0]
        if (wanted := (folder, real, span.text)) not in self._imported:
            self._imported[wanted] = self._find_import(folder, real, span)
        return self._imported[wanted]

    def _find_import(self, folder: str, real_folder: str, span: Span) -> Module:
        written = unquote(span.text).replace("\\", "/")
        if "\0" in written or not is_wpn(written):
            raise _not_wpn(span)
        # An import starts from the real file. Otherwise anyone could choose what the house rules
        # import, by linking to them from a folder of their own.
        path, real = (os.path.normpath(Path(each, written)) for each in (folder, real_folder))
        if not is_wpn(identity := self.host.identity(real)):
            raise _not_wpn(span)
        if self.host.identity(path) != identity:
            path = real if Path(folder).is_absolute() else relative(real, self.host.identity(""))
        if len(self._loading) > limits.NESTING:
            raise _too_deep(span)
        try:
            module = self.open(path)
        except DiagnosticError as error:
            (cause,) = error.diagnostics
            hint: Hint = cause.hint
            if match := self._similar.get(portable(path)):
                hint = suggest(span, quote(_beside(written, match)), "did you mean {}?")
            message = f"cannot import {excerpt(written)}: {cause.message}"
            raise error_at(cause.code, message, span, hint) from None
        if module in self._loading:
            ring = [*self._loading[self._loading.index(module) :], module]
            names = " → ".join(Path(each.file.source.path).name for each in ring)
            raise error_at("cycle", f"these files import each other: {names}", span)
        if module.depth >= limits.NESTING:  # It was loaded earlier, from nearer the top.
            raise _too_deep(span)
        return module

    def rulebook(self, module: Module) -> Rulebook:
        """The rules for a module's designs. Mistakes in house rules go to `diagnostics`."""
        house = self._house(module)
        if not all([self.is_sound(each) for each in (module, *house)]):  # noqa: C419
            raise DiagnosticError()
        file, (named, switches) = module.file, self.overrides
        if not (named or file.rulebook):
            self.diagnostics += _unchosen_rulebook(module)
        name, span = (named, None) if named else (module.rulebook_name, file.rulebook)
        return self._shelf(house).rulebook(name, span, [*file.switches, *switches])

    def shelf(self, module: Module) -> Shelf:
        return self._shelf(self._house(module))

    def is_sound(self, module: Module) -> bool:
        """Whether a module's house rules are free of errors, which go to `diagnostics`."""
        if module.lost_rules or not module.file.definitions:
            return not module.lost_rules
        if module not in self._verified:
            problems = self._shelf(module.house).verify(module.file)
            self.diagnostics += problems
            self._verified[module] = not problems
        return self._verified[module]

    def _shelf(self, modules: tuple[Module, ...]) -> Shelf:
        house = tuple(sorted(modules, key=lambda each: each.file.source.path))
        if house not in self._shelves:
            self._shelves[house] = Shelf(tuple(each.file for each in house))
        return self._shelves[house]

    def _house(self, module: Module) -> tuple[Module, ...]:
        """A module's house rules, and any other file that defines rules the caller names."""
        (rulebook, switches), house = self.overrides, module.house
        for name in filter(None, (rulebook, *(switch.patch for switch in switches))):
            if name not in self._definers:
                everywhere = self.modules.values()
                self._definers[name] = [each for each in everywhere if key(name) in each.defined]
            if (definers := self._definers[name]) and set(house).isdisjoint(definers):
                house = _union([house, definers[0].house])
        return house


def _beside(path: str, name: str) -> str:
    return path.removesuffix(path.rpartition("/")[2]) + name


def _not_wpn(span: Span) -> DiagnosticError:
    return error_at("bad-import", f"only {SUFFIX} files can be imported", span)


def _too_deep(span: Span) -> DiagnosticError:
    return error_at("limit", f"imports nest more than {limits.NESTING} deep", span)


def _idle_switches(module: Module) -> Iterator[Diagnostic]:
    """A file's switches are for its own designs, and do not pass to the files that import it."""
    file = module.file
    if file.drafts or file.lost_designs or file.lost_rules:
        return
    for switch in file.switches:
        line = f"{'with' if switch.on else 'without'} {excerpt(switch.patch)}"
        hint = f"to hold for a whole campaign, `{line}` goes inside the braces of its `rulebook`"
        yield Diagnostic("idle-switch", f"`{line}` reaches no design", switch.span, hint)


def _unchosen_rulebook(module: Module) -> Iterator[Diagnostic]:
    """A file with no `rulebook` line gets the default, which its imports may make unlikely."""
    drafts, names = module.file.drafts, module.offers
    if not names and any(draft.like for draft in drafts):
        models = (each for each in module.imports if each.file.drafts and not each.game)
        names = tuple({each.rulebook_name: None for each in models})
        names = tuple(name for name in names if key(name) != key(DEFAULT))
    elif len(names) == 1:
        return
    if drafts and names:
        yield _unchosen(drafts[0], names)


def oversights(roots: Sequence[Module]) -> Iterator[Diagnostic]:
    """Diagnose empty files, and files that lack the house rules that their neighbours follow."""
    house: dict[str, dict[str, None]] = defaultdict(dict)  # by folder, the rulebooks followed
    for module in roots:
        if module.file.drafts and not module.game and len(module.offers) == 1:
            house[os.path.split(module.identity)[0]][module.offers[0]] = None
    for module in roots:
        file = module.file
        if file.drafts:
            names = house.get(os.path.split(module.identity)[0])
            if names and not (file.rulebook or module.offers or module.lost_rules):
                yield _unchosen(file.drafts[0], names, "import the house rules, or ")
        elif not (file.definitions or file.imports or file.choices or file.diagnostics):
            hint = 'a design starts like this: gun "Name" {'
            whole = Span(file.source, 0, 0)
            yield Diagnostic("empty-file", "this file has no designs", whole, hint)


def _unchosen(draft: Draft, names: Iterable[str], advice: str = "") -> Diagnostic:
    names = list(map(excerpt, islice(names, _MOST_RELATED)))
    message = f"this file's designs follow {DEFAULT}, and not {listing(names, 'or')}"
    lines = [f"`rulebook {name}`" for name in [*([] if advice else names), DEFAULT]]
    hint = f"{advice}choose with a line {listing(lines, 'or')}"
    return Diagnostic("unchosen-rulebook", message, draft.title, hint, "warning")
