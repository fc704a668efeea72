"""Build the designs of some files. One bad design never hides the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from attrs import Factory, define, evolve

from vdesign import limits
from vdesign.designs.binding import Binder, Binding
from vdesign.designs.drafting import drafting_problems
from vdesign.designs.evaluation import outcomes
from vdesign.designs.modules import Loader, Module
from vdesign.designs.results import Design, Facts, Result, Weapon
from vdesign.diagnostics import Diagnostic, Refusal, refusal
from vdesign.names import did_you_mean, excerpt, key, listing
from vdesign.rules.program import Input, Program
from vdesign.rules.rulebook import Rulebook
from vdesign.source import Span
from vdesign.syntax.designs import Draft
from vdesign.syntax.parsers import unquote


@define(eq=False)
class Catalog:
    loader: Loader
    roots: list[Module] = Factory(list)  # the files asked for, as against those they import
    _diagnostics: list[Diagnostic] = Factory(list)
    _rulebooks: dict[Module, Rulebook | None] = Factory(dict)
    _binders: dict[tuple[Rulebook, str], Binder] = Factory(dict)
    _bases: dict[Draft, Binding] = Factory(dict)
    _built: dict[Draft, Design | None] = Factory(dict)
    _building: list[Draft] = Factory(list)

    def build(self) -> Result:
        designs: list[Design] = []
        for module in self.roots:
            if module.game or self.rulebook(module):
                designs += filter(None, map(self.design, module.file.drafts))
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
        self._diagnostics += (evolve(each, design=each.design or design) for each in problems)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report a refusal, and go on."""
        try:
            yield
        except Refusal as error:
            self.report(error.diagnostics)

    def rulebook(self, module: Module) -> Rulebook | None:
        """A file's rules, or None once it has been reported why it has none."""
        if module not in self._rulebooks:
            self._rulebooks[module] = None
            with self.reporting():
                self._rulebooks[module] = self.loader.rulebook(module)
        return self._rulebooks[module]

    def design(self, draft: Draft) -> Design | None:
        """The built design, or None once it has been reported why it is illegal."""
        if draft not in self._built:
            self._building.append(draft)
            try:
                self._built[draft] = self._build(draft)
            except Refusal as error:
                self._built[draft] = None
                self.report(error.diagnostics, draft.name)
            self._building.pop()
        return self._built[draft]

    def _build(self, draft: Draft) -> Design:
        if game := self.loader.modules[draft.source].game:
            from vdesign.profiles.building import build_profile

            return build_profile(self, draft, game)
        return self._weapon(self.bind(draft))

    def bind(self, draft: Draft) -> Binding:
        """A design's own and inherited settings, with the designs that they name built."""
        module = self.loader.modules[draft.source]
        problems = list(drafting_problems(module, draft))
        try:
            binding = self._binder(draft).bind(draft, self._base(draft) if draft.like else None)
        except Refusal as error:
            raise Refusal(*problems, *error.diagnostics) from None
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
            raise refusal("wrong-kind", message, span)
        if target in self._building:
            raise refusal("cycle", f"{quoted} leads back to this design", span)
        if len(self._building) > limits.NESTING:
            raise refusal("limit", f"references nest more than {limits.NESTING} deep", span)
        if design := self.design(target):
            return design
        raise refusal("illegal-reference", f"{quoted} is not a legal design", span)

    def _refer(self, binding: Binding, input_: Input) -> None:
        setting, span = binding.settings.pop(input_.name), binding.lines[input_.name].value
        try:
            design = self.referenced(str(setting.value), span, input_.form.kinds)
            binding.settings[input_.name] = setting._replace(value=Facts(design))
        except Refusal as error:
            del binding.lines[input_.name]
            binding.spoiled.add(input_.name)
            binding.problems += error.diagnostics

    def _weapon(self, binding: Binding) -> Weapon:
        draft, program = binding.draft, binding.program
        problems = binding.problems
        results = None if problems or binding.spoiled else outcomes(program, binding.settings)
        if not (results and all(outcome.sound for outcome in results)):
            from vdesign.designs.diagnosis import diagnose

            problems += diagnose(binding)
            legal = not binding.spoiled and all(each.severity != "error" for each in problems)
            results = outcomes(program, binding.settings) if legal else None
        if draft.clauses:
            from vdesign.designs.conditions import check_clauses

            problems += check_clauses(binding, legal=results is not None)
        if results is None or any(problem.severity == "error" for problem in problems):
            raise Refusal(*problems)
        if problems:
            self.report(problems, draft.name)
        return Weapon(draft.name, draft, binding.settings, self._rules(draft), program, results)

    def _rules(self, draft: Draft) -> Rulebook:
        if rulebook := self.rulebook(self.loader.modules[draft.source]):
            return rulebook
        raise Refusal()

    def _binder(self, draft: Draft) -> Binder:
        rulebook = self._rules(draft)
        if (rulebook, draft.kind) not in self._binders:
            self._binders[rulebook, draft.kind] = Binder(self._program(rulebook, draft))
        return self._binders[rulebook, draft.kind]

    def _program(self, rulebook: Rulebook, draft: Draft) -> Program:
        if not (kind := rulebook.kind(draft.kind)):
            message = f"the rulebook {rulebook.name} has no kind `{excerpt(draft.kind)}`"
            hint = did_you_mean(draft.kind, rulebook.kinds)
            raise refusal("unknown-kind", message, draft.kind_span, hint)
        try:
            return rulebook.program(kind)
        except Refusal as error:
            self.report(error.diagnostics)  # The rules' fault, and not this design's.
            raise Refusal() from None

    def _base(self, draft: Draft) -> Binding:
        """The settings of the design that this one is like. Chains may be long, so no recursion."""
        chain = {draft: None}
        while draft.like and draft not in self._bases:
            draft = self.model(draft)
            if draft in chain:
                message = f'"{excerpt(draft.name)}" is like itself, through `like`'
                raise refusal("cycle", message, draft.like)
            chain[draft] = None
        base = None
        for ancestor in reversed(list(chain)[1:]):
            if ancestor not in self._bases:
                self._bases[ancestor] = self._binder(ancestor).bind(ancestor, base)
            base = self._bases[ancestor]
        return base or self._bases[self.model(draft)]

    def model(self, draft: Draft) -> Draft:
        """The design that one is `like`."""
        assert draft.like
        model = self.loader.modules[draft.source].find(unquote(draft.like.text), draft.like)
        if key(model.kind) != key(draft.kind):
            message = f'a {draft.kind} cannot be like "{excerpt(model.name)}", a {model.kind}'
            raise refusal("wrong-kind", message, draft.like)
        return model
