"""Build the designs of some files. One bad design never hides the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    error_at,
    respelling,
)
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.catalog.drafting import drafting_problems
from vdesign.catalog.inheritance import inheritance
from vdesign.catalog.modules import GAMES, Loader, Module
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binder, Binding
from vdesign.design.clauses import PassedOver, is_open, is_search, relocated, written_at
from vdesign.design.judging import judge
from vdesign.design.results import Design, Facts, Result, Weapon
from vdesign.runtime.program import Input, Program
from vdesign.syntax.designs import Draft
from vdesign.syntax.parsers import unquote

# Told a design's name, how many candidates have been tried, and of how many. It may raise, to stop.
Progress = Callable[[str, int, int], None]


@define(eq=False)
class Catalog:
    loader: Loader
    roots: list[Module] = Factory(list)  # the files asked for, as against those they import
    progress: Progress | None = None
    max_candidates: int | None = (
        None  # Designs with more candidates are read, and then passed over.
    )
    _diagnostics: list[Diagnostic] = Factory(list)
    _rulebooks: dict[Module, Rulebook | None] = Factory(dict)
    _binders: dict[tuple[Rulebook, str], Binder] = Factory(dict)
    _bases: dict[Draft, Binding] = Factory(dict)
    _built: dict[Draft, Design | None] = Factory(dict)
    _families: dict[Draft, list[Design]] = Factory(dict)
    _winners: dict[Draft, Binding] = Factory(dict)
    _passed_over: set[Draft] = Factory(set)
    _building: list[Draft] = Factory(list)

    def build(self) -> Result:
        return self.result(self.all_designs(self.drafts()))

    def drafts(self) -> list[Draft]:
        """Those of the files asked for, less any file whose rules are at fault."""
        modules = (module for module in self.roots if module.game or self.rulebook(module))
        return [draft for module in modules for draft in module.file.drafts]

    def all_designs(self, drafts: Iterable[Draft]) -> list[Design]:
        return [design for draft in drafts for design in self.designs(draft)]

    def result(self, designs: list[Design]) -> Result:
        files = [source.path for source in self.loader.modules]
        return Result(designs, self.diagnostics, files)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Each problem met so far, once, in the order of the files and their lines."""
        found = dict.fromkeys([*self.loader.diagnostics, *self._diagnostics])
        return sorted(
            found, key=lambda d: (d.span.source.path, d.span.start) if d.span else ("", 0)
        )

    def report(self, problems: Iterable[Diagnostic], design: str | None = None) -> None:
        named = (evolve(each, design=each.design or design) for each in problems)
        self._diagnostics += map(relocated, named)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report a refusal, and go on."""
        try:
            yield
        except DiagnosticError as error:
            self.report(error.diagnostics)

    def rulebook(self, module: Module) -> Rulebook | None:
        """A file's rules, or None once it has been reported why it has none."""
        if module not in self._rulebooks:
            self._rulebooks[module] = None
            with self.reporting():
                self._rulebooks[module] = self.loader.rulebook(module)
        return self._rulebooks[module]

    def designs(self, draft: Draft) -> list[Design]:
        """All that a draft stands for: itself, a family's members, or a search's best."""
        design = self.design(draft)
        return self._families.get(draft, [design]) if design else []

    def design(self, draft: Draft) -> Design | None:
        """The first of `designs`, or None once it has been reported why there is none."""
        if draft not in self._built:
            self._building.append(draft)
            try:
                self._built[draft] = self._build(draft)
            except DiagnosticError as error:
                self._built[draft] = None
                self.report(error.diagnostics, draft.name)
                if isinstance(error, PassedOver):
                    self._passed_over.add(draft)
            finally:
                self._building.pop()
        return self._built[draft]

    def is_idle(self, draft: Draft) -> bool:
        """Whether a design can be asked for now, as it is not waiting for the one that asks."""
        return draft not in self._building

    def _build(self, draft: Draft) -> Design:
        if game := self.loader.modules[draft.source].game:
            from vdesign.games.building import build_profile

            return build_profile(self, draft, game)
        binding = self.bind(draft)
        return self._open(binding) if is_open(binding) else self._weapon(binding)

    def _open(self, binding: Binding) -> Design:
        from vdesign.searching.families import resolve

        designs, winner = resolve(self, binding)
        if winner:
            self._winners[binding.draft] = winner
        else:
            self._families[binding.draft] = designs
        return designs[0]

    def bind(self, draft: Draft) -> Binding:
        """A design's own and inherited settings, with the designs that they name built."""
        module = self.loader.modules[draft.source]
        problems = list(drafting_problems(module, draft))
        try:
            binding = self.binder(draft).bind(draft, self._base(draft) if draft.like else None)
        except DiagnosticError as error:
            raise type(error)(*problems, *error.diagnostics) from None
        binding.problems += problems
        for input_ in binding.program.references:
            if (setting := binding.settings.get(input_.name)) and setting.value:
                self._refer(binding, input_)
        return binding

    def referenced(self, name: str, span: Span, kinds: Iterable[str] | None = None) -> Design:
        """The legal design, of one of some kinds, that a name at some place stands for."""
        target = self.loader.modules[span.source].find(name, span)
        quoted = f'"{excerpt(target.name)}"'
        if kinds and key(target.kind) not in map(key, kinds):
            message = f"{quoted} is a {target.kind}, not a {listing(kinds, 'or')}"
            raise error_at("wrong-kind", message, span)
        if target in self._building:
            raise error_at("cycle", f"{quoted} leads back to this design", span)
        if len(self._building) > limits.NESTING:
            raise error_at("limit", f"references nest more than {limits.NESTING} deep", span)
        design = self.design(target)
        if target in self._passed_over:
            raise PassedOver()
        if not design:
            raise error_at("illegal-reference", f"{quoted} is not a legal design", span)
        if design.membership:
            hint = "give it a `minimize` or `maximize`, or name a plain design that is `like` it"
            raise error_at("family-reference", f"{quoted} is a family, not one design", span, hint)
        return design

    def _refer(self, binding: Binding, input_: Input) -> None:
        setting, span = binding.settings.pop(input_.name), binding.lines[input_.name].value
        try:
            design = self.referenced(str(setting.value), written_at(span), input_.form.kinds)
            binding.settings[input_.name] = setting._replace(value=Facts(design))
        except PassedOver:
            raise PassedOver(*binding.problems) from None
        except DiagnosticError as error:
            del binding.lines[input_.name]
            binding.spoiled.add(input_.name)
            binding.problems += error.diagnostics

    def _weapon(self, binding: Binding) -> Weapon:
        draft, problems, results = binding.draft, binding.problems, judge(binding)
        if draft.clauses:
            from vdesign.design.conditions import check_clauses

            problems += check_clauses(binding, legal=results is not None)
        if results is None or (problems and any(each.severity == "error" for each in problems)):
            raise DiagnosticError(*problems)
        if problems:
            self.report(problems, draft.name)
        rules = self.rules(draft)
        return Weapon(draft.name, draft, binding.settings, rules, binding.program, results)

    def rules(self, draft: Draft) -> Rulebook:
        if rulebook := self.rulebook(self.loader.modules[draft.source]):
            return rulebook
        raise DiagnosticError()

    def binder(self, draft: Draft) -> Binder:
        rulebook = self.rules(draft)
        if (rulebook, draft.kind) not in self._binders:
            self._binders[rulebook, draft.kind] = Binder(self._program(rulebook, draft))
        return self._binders[rulebook, draft.kind]

    def _program(self, rulebook: Rulebook, draft: Draft) -> Program:
        if not (kind := rulebook.kind(draft.kind)):
            message = f"the rulebook {rulebook.name} has no kind `{excerpt(draft.kind)}`"
            hint = respelling(draft.kind_span, rulebook.kinds)
            if key(draft.kind) == "profile":
                games = listing((f"`rulebook {game}`" for game in GAMES), "or")
                hint = f"a profile is for another game: start its file with {games}"
            raise error_at("unknown-kind", message, draft.kind_span, hint)
        try:
            return rulebook.program(kind)
        except DiagnosticError as error:
            self.report(error.diagnostics)  # The rules' fault, and not this design's.
            raise DiagnosticError() from None

    def _base(self, draft: Draft) -> Binding | None:
        """The settings of the design that this one is like. A search stands for its best member."""

        def model_of(copy: Draft) -> Draft:
            model = self.model(copy)
            if copy.like and model is not draft and model not in self._bases and is_search(model):
                self.referenced(unquote(copy.like.text), copy.like)
                self._bases[model] = self._winners[model]
            return model

        def bind(model: Draft, base: Binding | None) -> Binding:
            return self.binder(model).bind(model, base)

        return inheritance(draft, model_of, self._bases, bind)

    def model(self, draft: Draft) -> Draft:
        """The design that one is `like`."""
        assert draft.like
        model = self.loader.modules[draft.source].find(unquote(draft.like.text), draft.like)
        if key(model.kind) != key(draft.kind):
            message = f'a {draft.kind} cannot be like "{excerpt(model.name)}", a {model.kind}'
            raise error_at("wrong-kind", message, draft.like)
        return model
