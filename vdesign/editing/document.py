"""One version of a file that is being edited, and the design in it that is in view."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import Factory, define, evolve, frozen

from vdesign.base import cache
from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.host import Host
from vdesign.base.names import key
from vdesign.base.source import Source, Span
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.compiler.rulebook import Rulebook, Shelf
from vdesign.design.binding import Binder, Binders, Binding, Kind
from vdesign.design.clauses import Pick, is_search, keyword
from vdesign.design.settings import COMMON
from vdesign.editing.choices import kind_of, legible, with_unknown
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import unquote
from vdesign.syntax.tokens import Word, legible_words
from vdesign.syntax.values import (
    Alternative,
    may_be_open,
    parse_alternatives,
    parse_items,
    parse_text,
)

# The value that one member of a family or search gives each open input, as it would be typed.
Picks = Mapping[str, str]

# Trying more candidates than this at each keystroke would be felt.
_LIVE_CANDIDATES = 100
_BINDERS = Binders()  # With these, a keystroke loads no program and reads only the changed line.


@frozen
class DesignName:
    name: str
    twin: int = 0  # how many designs before it have, by mistake, the same name


@frozen
class EntryName:
    kind: str
    name: str
    twin: int = 0  # how many entries before it have the same heading


@define(eq=False)
class LiveCatalog(Catalog):
    """Passes over long searches, but builds the winner of any that has been run elsewhere."""

    found: Mapping[str, Picks] = Factory(dict)  # winners, by the fingerprint of their search
    narrowed: dict[Draft, Picks] = Factory(dict)  # the designs that stand for one member
    _fingerprints: dict[Draft, str] = Factory(dict)

    def bind(self, draft: Draft) -> Binding:
        if self.found and is_search(draft) and (picks := self.found.get(self.fingerprint(draft))):
            self.narrowed[draft] = picks
        if not (picks := self.narrowed.get(draft)):
            return super().bind(draft)
        kept = [line for line in draft.fields if _input_name(self.kind(draft), line) not in picks]
        texts = (f"{name}: {value}" for name, value in picks.items())
        picked = [Line(Pick("", text, draft.title), 0, text) for text in texts]
        fields, draft.fields = draft.fields, kept + picked
        try:  # The catalog knows a draft by its identity, so a copy would not do.
            return super().bind(draft)
        finally:
            draft.fields = fields

    def winners(self) -> dict[str, Picks]:
        """Those of the searches that have been run here, for a later catalog's `found`."""
        built = ((draft, self._built[draft]) for draft in self._winners)
        return {self.fingerprint(draft): best.picks for draft, best in built if best and best.picks}

    def fingerprint(self, draft: Draft) -> str:
        """Of all that a search's winner rests on: not names, comments or other designs."""
        if draft not in self._fingerprints:
            self._fingerprints[draft] = ""  # It may lead back to itself.
            with suppress(DiagnosticError, RecursionError):
                self._fingerprints[draft] = cache.digest(*self._ingredients(draft))
        return self._fingerprints[draft]

    def _ingredients(self, draft: Draft) -> Iterator[str]:
        kind, rules, module = self.kind(draft), self.rules(draft), self.loader.modules[draft.source]
        yield from (rules.shelf.digest, rules.name, *rules.patches, kind.name)
        yield from (f"{keyword(each)} {each.value.text}" for each in draft.clauses)
        references = {each.name for each in kind.references}
        for line in draft.fields:
            name = _input_name(kind, line)
            if name in references and not _is_open(line.value):
                continue
            if name in references:  # The winner names one of them, so here names do matter.
                yield from (each.file.source.text for each in module.visible)
            if name not in COMMON:
                yield f"{name}: {line.value.text}"
        for span in mentions(draft, kind):
            yield self.fingerprint(module.find(parse_text(span), span))


def mentions(draft: Draft, kind: Kind | None) -> Iterator[Span]:
    """The places where a design names others."""
    if draft.like:
        yield draft.like
    for entry in draft.entries:
        if kind and (inner := kind.entries.get(key(entry.kind))):
            yield from _mentions_in_entry(entry, inner)
    references = {each.name for each in kind.references} if kind else ()
    for line in draft.fields:
        if kind and _input_name(kind, line) in references:
            names = [each.first for each in _alternatives(line.value)] or [line.value]
            yield from (name for name in names if key(name.text) not in ("any", "default", ""))


def _mentions_in_entry(entry: Draft, kind: Kind) -> Iterator[Span]:
    if kind.inputs[0].form.kinds:
        yield entry.title
    for line in entry.fields:
        if (input_ := kind.input_named.get(key(line.name.text))) and input_.form.sort == "entries":
            with suppress(DiagnosticError):
                yield from (item.span for item in parse_items(line.value, ""))


def _alternatives(value: Span) -> list[Alternative]:
    with suppress(DiagnosticError):
        if may_be_open(value.text):
            return parse_alternatives(value)
    return []


def _is_open(value: Span) -> bool:
    return key(value.text) == "any" or len(_alternatives(value)) > 1


def _input_name(kind: Kind | None, line: Line) -> str:
    known = kind and kind.input_named.get(key(line.name.text))
    return known.name if known else line.name.text.casefold()


@define(eq=False, slots=False)
class OpenFile:
    host: Host
    source: Source
    found: Mapping[str, Picks] = Factory(dict)
    gm: bool = False  # whether the game master's secrets are shown
    wanted: int = 0  # the place of the design in view, in this very text
    max_candidates: int = _LIVE_CANDIDATES
    earlier_rules: Rulebook | None = None
    entry: int | None = None  # If given, the place of the design's entry that stands in its stead.

    def with_text(self, text: str) -> OpenFile:
        if text == self.source.text:
            return self
        return evolve(self, source=Source(self.source.path, text))

    def at(self, index: int, entry: int | None = None) -> OpenFile:
        """The same text, not parsed again, with another design in view."""
        other = evolve(self, wanted=index, entry=entry)
        other.catalog = self.catalog
        return other

    def named(self, design: DesignName) -> OpenFile | None:
        places = [place for place, draft in enumerate(self.drafts) if draft.name == design.name]
        return self.at(places[design.twin]) if 0 <= design.twin < len(places) else None

    @cached_property
    def catalog(self) -> LiveCatalog:
        loader = Loader(self.host, Overrides())
        roots = [loader.add(self.source)]
        return LiveCatalog(
            loader,
            roots,
            max_candidates=self.max_candidates,
            kept=_BINDERS,
            audience="gm" if self.gm else "checks",
            found=self.found,
        )

    @property
    def module(self) -> Module:
        return self.catalog.roots[0]

    @property
    def drafts(self) -> list[Draft]:
        return self.module.file.drafts

    @property
    def index(self) -> int:
        return max(0, min(self.wanted, len(self.drafts) - 1))

    @property
    def draft(self) -> Draft | None:
        design = self.drafts[self.index] if self.drafts else None
        return design.entries[self.entry] if design and self.entry is not None else design

    @property
    def entries(self) -> list[OpenFile]:
        count = len(self.draft.entries) if self.draft else 0
        return [self.at(self.index, place) for place in range(count)]

    @property
    def rulebook(self) -> Rulebook | None:
        return self.catalog.rulebook(self.module)

    @cached_property
    def working_rules(self) -> Rulebook:
        """Its rules or, while they are broken, those that it last had, so that help goes on."""
        return self.rulebook or self.earlier_rules or Shelf(()).rulebook()

    @cached_property
    def words(self) -> list[Word]:
        return legible_words(self.module.file)

    def imported(self, path: Span) -> Module | None:
        """The file that one of this one's imports names."""
        written = Path(self.source.path).parent / unquote(path.text).replace("\\", "/")
        identity = self.host.identity(str(written))
        return next((each for each in self.module.imports if each.identity == identity), None)

    def import_of(self, source: Source) -> Span | None:
        """The import through which another file comes to matter here."""
        for span in self.module.file.imports:
            module = self.imported(span)
            if module and any(each.file.source is source for each in module.visible):
                return span
        return None

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.catalog.kinds(self.module)

    @cached_property
    def kind(self) -> Kind | None:
        kind = kind_of(self.catalog, self.drafts[self.index]) if self.drafts else None
        if kind and self.draft and self.entry is not None:
            return kind.entries.get(key(self.draft.kind))
        return kind

    def input(self, name: str) -> Input | None:
        return self.kind.input_named.get(key(name)) if self.kind else None

    def line_of(self, name: str) -> Line | None:
        """The design's own line for an input, under any of its names."""
        known = self.input(name)
        if self.entry is not None and self.draft and self.kind and known is self.kind.inputs[0]:
            return self.draft.heading
        names = set(map(key, (known.name, *known.synonyms) if known else (name,)))
        fields = self.draft.fields if self.draft else []
        return next((line for line in fields if key(line.name.text) in names), None)

    def is_taken(self, name: str) -> bool:
        """Whether a new design of this name would clash with another, or hide an imported one."""
        modules = self.catalog.loader.modules  # A profile often has the name of its GURPS design.
        return any(modules[e.source].game == self.module.game for e in self.module.named(name))

    @cached_property
    def binding(self) -> Binding | None:
        """As much of the design as can be read, with its open inputs taken as unknown."""
        if not self.draft:
            return None
        binding = None
        if self.entry is None:
            binding = legible(self.catalog, self.draft)
        elif self.kind:
            named = {each.name for each in self.kind.references}
            binding = with_unknown(Binder(self.kind).bind(self.draft, is_entry=True), named)
        return binding and evolve(with_unknown(binding, binding.axes.keys()), axes={})

    @cached_property
    def inherited(self) -> Mapping[str, Line]:
        """By input, the line that the design would have through `like` if it had none itself."""
        if not (self.draft and self.draft.like):
            return {}
        bare = legible(self.catalog, evolve(self.draft, fields=[], clauses=[], strays=[]))
        return bare.lines if bare else {}


def design_name(file: OpenFile) -> DesignName:
    name = file.drafts[file.index].name
    return DesignName(name, sum(each.name == name for each in file.drafts[: file.index]))


def entry_name(file: OpenFile) -> EntryName:
    assert file.draft
    heading, earlier = (
        (file.draft.kind, file.draft.name),
        file.drafts[file.index].entries[: file.entry],
    )
    return EntryName(*heading, sum((each.kind, each.name) == heading for each in earlier))
