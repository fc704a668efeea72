"""One version of a file that is being edited, and its designs, however half-written they are."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from attrs import Factory, define, evolve, field, frozen

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.host import Host
from vdesign.base.names import key
from vdesign.base.source import Source, Span
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.compiler.rulebook import Rulebook, Shelf
from vdesign.design.binding import Binder, Binders, Binding, Kind
from vdesign.design.entries import rule_kind
from vdesign.design.settings import Setting
from vdesign.editing.live import LiveCatalog, Picks
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import Word, legible_words
from vdesign.syntax.parsers import quote, unquote

# Trying more candidates than this at each keystroke would be felt.
_LIVE_CANDIDATES = 100
_BINDERS = Binders()  # With these, a keystroke loads no program and reads only the changed line.


@frozen
class DraftId:
    """Identifies a design or an entry from one version of a text to the next."""

    name: str
    kind: str = ""  # of an entry
    twin: int = 0  # how many earlier ones have the same name and kind
    index: int = field(default=0, eq=False)  # its place, to show a neighbor if it has gone


def _ids(headings: Iterable[tuple[str, str]]) -> list[DraftId]:
    twins: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
    return [DraftId(*each, next(twins[each]), index) for index, each in enumerate(headings)]


@define(eq=False, slots=False)
class OpenFile:
    host: Host
    source: Source
    found: Mapping[str, Picks] = Factory(dict)
    gm: bool = False  # whether the game master's secrets are shown
    in_view: int = 0  # the place of the design that a page shows
    max_candidates: int = _LIVE_CANDIDATES
    fallback: Rulebook | None = None  # the rules to help with while the file's own are broken

    @cached_property
    def catalog(self) -> LiveCatalog:
        loader = Loader(self.host, Overrides())
        return LiveCatalog(
            loader,
            [loader.add(self.source)],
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
    def rulebook(self) -> Rulebook | None:
        return self.catalog.rulebook(self.module)

    @property
    def working_rules(self) -> Rulebook:
        return self.rulebook or self.fallback or Shelf(()).rulebook()

    @cached_property
    def words(self) -> list[Word]:
        return legible_words(self.module.file)

    @cached_property
    def ids(self) -> list[DraftId]:
        return _ids((draft.name, "") for draft in self.drafts)

    @property
    def id_in_view(self) -> DraftId | None:
        return self.ids[max(0, min(self.in_view, len(self.ids) - 1))] if self.ids else None

    @property
    def design(self) -> OpenDesign | None:
        """The design in view."""
        return OpenDesign(self, self.drafts[id_.index]) if (id_ := self.id_in_view) else None

    def show(self, wanted: DraftId | None) -> bool:
        """Bring a design into view, and return whether the file has it."""
        if is_there := wanted in self.ids:
            self.in_view = self.ids.index(wanted)
        return is_there

    def with_text(self, text: str) -> OpenFile:
        """Another version of the file, with the design at the same place in view."""
        if text == self.source.text:
            return self
        return evolve(self, source=Source(self.source.path, text))

    def followed(self, text: str, wanted: DraftId | None = None) -> OpenFile:
        """Another version of the file, with the same design in view, or else the `wanted` one."""
        other = self.with_text(text)
        other.show(wanted or self.id_in_view)
        return other

    def design_at(self, offset: int) -> OpenDesign | None:
        draft = _draft_at(self.drafts, offset)
        return OpenDesign(self, draft) if draft else None

    def imported(self, path: Span) -> Module | None:
        """The file that an `import` line names."""
        written = Path(self.source.path).parent / unquote(path.text).replace("\\", "/")
        identity = self.host.identity(str(written))
        return next((each for each in self.module.imports if each.identity == identity), None)

    def import_of(self, source: Source) -> Span | None:
        """The `import` line that leads to another file, directly or not."""
        for span in self.module.file.imports:
            module = self.imported(span)
            if module and any(each.file.source is source for each in module.visible):
                return span
        return None

    def nameable(self, kinds: Iterable[str]) -> list[Draft]:
        """The designs of some kinds that this file can refer to."""
        wanted = set(map(key, kinds))
        drafts = (draft for each in self.module.visible for draft in each.file.drafts)
        return [draft for draft in drafts if key(draft.kind) in wanted]

    def is_taken(self, name: str) -> bool:
        """Whether a new design of this name would clash with another, or hide an imported one."""
        modules = self.catalog.loader.modules  # A profile often has the name of its GURPS design.
        return any(modules[e.source].game == self.module.game for e in self.module.named(name))


@define(eq=False, slots=False)
class OpenDesign:
    """A design of an open file or, with a `parent`, one of that design's entries."""

    file: OpenFile
    draft: Draft
    parent: OpenDesign | None = None

    @cached_property
    def kind(self) -> Kind | None:
        if self.parent:
            return self.parent.kind and self.parent.kind.entries.get(key(self.draft.kind))
        with suppress(DiagnosticError):
            return self.file.catalog.kind(self.draft)
        with suppress(DiagnosticError):
            if (rules := self.file.fallback) and (name := rules.kind(self.draft.kind)):
                return rule_kind(rules, rules.program(name))
        return None

    @cached_property
    def binding(self) -> Binding | None:
        """As much of the design as can be read. Its open inputs count as unknown."""
        if not self.kind:
            return None
        if not (binding := self._bound_by_catalog()):
            binding = Binder(self.kind).bind(self.draft, is_entry=bool(self.parent))
            references = {each.name for each in self.kind.references}
            binding = _with_unknown(binding, references & binding.settings.keys())
        return evolve(_with_unknown(binding, binding.axes.keys()), axes={})

    def _bound_by_catalog(self) -> Binding | None:
        if self.parent:
            return self.parent._entry_bindings.get(self.draft)
        with suppress(DiagnosticError):
            binding = self.file.catalog.bind(self.draft)
            if binding.entries:
                binding.kind.build(binding)  # This gives the entries the context that they read.
            return binding
        return None

    @cached_property
    def _entry_bindings(self) -> dict[Draft, Binding]:
        return {each.draft: each for each in self.binding.entries} if self.binding else {}

    @cached_property
    def inherited(self) -> Mapping[str, Line]:
        """By input, the line that the design would have through `like` if it had none itself."""
        bare = evolve(self.draft, fields=[], clauses=[], strays=[])
        binding = self.draft.like and evolve(self, draft=bare).binding
        return binding.lines if binding else {}

    @property
    def entries(self) -> dict[DraftId, OpenDesign]:
        drafts = self.draft.entries
        ids = _ids((each.name, each.kind) for each in drafts)
        return {id_: OpenDesign(self.file, drafts[id_.index], self) for id_ in ids}

    def entry_at(self, offset: int) -> OpenDesign | None:
        draft = _draft_at(self.draft.entries, offset)
        return OpenDesign(self.file, draft, self) if draft else None

    def line_at(self, offset: int) -> Line | None:
        """The line that the cursor is in, or that typing would add to."""
        for line in (*self.draft.fields, *self.draft.clauses, *self.draft.strays):
            if line.start <= offset and not line.source.text[line.span.end : offset].strip(" \t"):
                return line
        return None

    def input(self, name: str) -> Input | None:
        return self.kind.input_named.get(key(name)) if self.kind else None

    def line_of(self, name: str) -> Line | None:
        """The design's own line for an input, under any of its names."""
        known = self.input(name)
        if self.parent and self.kind and known is self.kind.inputs[0]:
            return self.draft.heading
        names = set(map(key, (known.name, *known.synonyms) if known else (name,)))
        return next((line for line in self.draft.fields if key(line.name.text) in names), None)


def _draft_at(drafts: Sequence[Draft], offset: int) -> Draft | None:
    """A design with no closing brace goes on until the next one."""
    index = bisect_right(drafts, offset, key=lambda draft: draft.start)
    draft = drafts[index - 1] if index else None
    return draft if draft and (draft.end is None or offset < draft.end) else None


def is_offered(kind: Kind, input_: Input) -> bool:
    """False if the rules ignore an input, or its patch is off."""
    return not input_.ignored and key(input_.name) not in kind.off_inputs


def objections(binding: Binding, input_: Input, as_written: bool = False) -> dict[str, str | None]:
    """For each value of a choice, why this design cannot have it, or None.

    Mistakes that the design has whatever the value do not count. A further input that a value calls
    for counts only if `as_written`.
    """
    anyway = set(binding.kind.problems(_with_unknown(binding, {input_.name})))

    def counts(problem: Diagnostic) -> bool:
        excused = problem in anyway or (problem.code == "missing-input" and not as_written)
        return problem.severity == "error" and not excused

    def objection(value: str) -> str | None:
        problems = binding.kind.problems(_with_value(binding, input_, value))
        return next((each.message for each in problems if counts(each)), None)

    assert input_.form.choice
    return {value: objection(value) for value in input_.form.choice.available}


def _with_unknown(binding: Binding, names: Set[str]) -> Binding:
    """A copy with some inputs marked as spoiled, so that no check reads them."""
    return evolve(
        binding,
        settings={name: each for name, each in binding.settings.items() if name not in names},
        lines={name: each for name, each in binding.lines.items() if name not in names},
        spoiled=binding.spoiled | names,
    )


def _with_value(binding: Binding, input_: Input, value: str) -> Binding:
    """As if the design had a line with this value. An option joins those that it already has."""
    name, text = input_.name, f"{input_.name}: {quote(value)}"
    line = Line(Source("", text), 0, text)
    chosen, earlier = binding.kind.read(input_, line.value), binding.settings.get(name)
    if input_.form.sort == "list" and earlier and isinstance(earlier.value, int):
        assert isinstance(chosen, int)
        chosen |= earlier.value
    return evolve(
        binding,
        draft=evolve(binding.draft, fields=[*binding.draft.fields, line]),
        settings=binding.settings | {name: Setting(name, input_, chosen)},
        lines=binding.lines | {name: line},
        spoiled=binding.spoiled - {name},
    )
