"""Build the designs of some files. One bad design never hides the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Fix,
    Hint,
    Suggestion,
    error_at,
    respelling,
)
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Source, Span
from vdesign.catalog.modules import GAMES, Loader, Module
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binder, Binders, Binding, Kind
from vdesign.design.clauses import PassedOver, is_open, is_search, relocated, written_at
from vdesign.design.entries import rule_kind
from vdesign.design.results import Design, Facts, Result
from vdesign.design.settings import GM_NOTES, GM_ONLY, IMAGE, Setting
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, EntryHeading
from vdesign.syntax.parsers import unquote

if TYPE_CHECKING:
    from vdesign.design.axes import Axis, Option
    from vdesign.games.game import Game
    from vdesign.searching.search import Search
    from vdesign.searching.space import Space

# Told a design's name, how many candidates have been tried, and of how many. It may raise, to stop.
Progress = Callable[[str, int, int], None]
# Who a catalog is built for. Checks see every design, and only the game master sees `gm_notes`.
Audience = Literal["players", "checks", "gm"]


@define(eq=False)
class Catalog:
    loader: Loader
    roots: list[Module] = Factory(list)  # the files asked for, as against those they import
    progress: Progress | None = None
    max_candidates: int | None = None  # A design with more is read, and then passed over.
    kept: Binders = Factory(Binders)  # Catalogs that build the same text over again share one.
    audience: Audience = "players"
    _diagnostics: list[Diagnostic] = Factory(list)
    _rulebooks: dict[Module, Rulebook | None] = Factory(dict)
    _binders: dict[tuple[object, str], Binder] = Factory(dict)
    _bases: dict[Draft, Binding | DiagnosticError] = Factory(dict)  # of the models of `like`
    _built: dict[Draft, Design | None] = Factory(dict)
    _families: dict[Draft, list[Design]] = Factory(dict)
    _winners: dict[Draft, Binding] = Factory(dict)
    _referred: dict[tuple[Source, str, tuple[str, ...]], Facts] = Factory(dict)
    _passed_over: set[Draft] = Factory(set)
    _building: list[Draft] = Factory(list)

    def build(self) -> Result:
        return self.result(self.all_designs(self.drafts()))

    def drafts(self) -> list[Draft]:
        """The drafts in the files asked for, except in files whose rules have errors."""
        modules = (module for module in self.roots if self.kinds(module))
        return [draft for module in modules for draft in module.file.drafts]

    def all_designs(self, drafts: Iterable[Draft]) -> list[Design]:
        return [design for draft in drafts for design in self.designs(draft)]

    def result(self, designs: list[Design]) -> Result:
        """Some designs and the problems met so far, less what the audience may not see.

        Every document is printed from a Result, so this is where secret designs are stopped. One
        secret member makes its whole family secret, since the family's lines would name it.
        """
        files, problems = [source.path for source in self.loader.modules], self.diagnostics
        if self.audience != "players":
            return Result(designs, problems, files)
        if problems:
            from vdesign.catalog.secrets import doubtful_sources, for_players

            problems = for_players(problems, self.loader)
            doubtful = set(doubtful_sources(self.loader.modules.values()))
            designs = [each for each in designs if each.draft.source not in doubtful]
        secret = {design.draft: design.tags for design in designs if design.gm_only}
        shown = [design for design in designs if design.draft not in secret]
        return Result(shown, problems, files, len(secret), frozenset().union(*secret.values()))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Each problem met so far, once, in the order of the files and their lines."""
        found: Iterable[Diagnostic] = dict.fromkeys([*self.loader.diagnostics, *self._diagnostics])
        if found and self.audience != "gm":
            from vdesign.catalog.secrets import unquoting

            found = map(unquoting, found)
        return sorted(
            found, key=lambda d: (d.span.source.path, d.span.start) if d.span else ("", 0)
        )

    def report(self, problems: Iterable[Diagnostic], design: str | None = None) -> None:
        named = (evolve(each, design=each.design or design) for each in problems)
        self._diagnostics += map(relocated, named)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report any `DiagnosticError` that the block raises, and go on."""
        try:
            yield
        except DiagnosticError as error:
            self.report(error.diagnostics)

    def rulebook(self, module: Module) -> Rulebook | None:
        """A file's rulebook. None if it is for another game, or has errors, which are reported."""
        if module not in self._rulebooks:
            self._rulebooks[module] = None
            if module.game:
                self.report(_game(module.game).refused(module.file.switches))
            else:
                with self.reporting():
                    self._rulebooks[module] = self.loader.rulebook(module)
        return self._rulebooks[module]

    def kinds(self, module: Module) -> tuple[str, ...]:
        """The kinds of design that a file may hold: none, if its rules are at fault."""
        if rulebook := self.rulebook(module):
            return rulebook.kinds
        return (_game(module.game).name,) if module.game else ()

    def kind(self, draft: Draft) -> Kind:
        return self.binder(draft).kind

    def designs(self, draft: Draft) -> list[Design]:
        """The designs that a draft yields: one, a family's members, or a search's best."""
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

    def is_passed_over(self, draft: Draft) -> bool:
        """Whether a draft, or one that it depends on, has more than `max_candidates`."""
        return not self.design(draft) and draft in self._passed_over

    def _build(self, draft: Draft) -> Design:
        binding = self.bind(draft)
        if is_open(binding):
            return self._open(binding)
        if not (design := binding.kind.build(binding)):
            raise DiagnosticError(*binding.problems)
        if binding.problems:
            self.report(binding.problems, draft.name)
        return design

    def _open(self, binding: Binding) -> Design:
        designs, winner = self.search(binding).designs()
        self.report(binding.problems, binding.draft.name)
        if winner:
            self._winners[binding.draft] = winner
        else:
            module = self.loader.modules[binding.draft.source]
            module.claim_names(binding.draft, (each.name for each in designs))
            self._families[binding.draft] = designs
        return designs[0]

    def search(self, binding: Binding) -> Search:
        """What an open design asks for. Search is imported late, so that others pay nothing."""
        from vdesign.searching.query import read_query
        from vdesign.searching.search import Search

        query, space = read_query(binding), self.space(binding)
        if self.max_candidates is not None and space.size > self.max_candidates:
            raise PassedOver()
        return Search(space, query)

    def space(self, binding: Binding) -> Space:
        from vdesign.searching.space import Space

        axes = [
            evolve(axis, runs=[self._designs_of(axis, binding)]) if axis.input.form.kinds else axis
            for axis in binding.axes.values()
        ]
        return Space(self.rules(binding.draft), binding, axes, self.progress)

    def _designs_of(self, axis: Axis, asking: Binding) -> list[Option]:
        """The options of an input such as `missile`, with the designs that they name built."""
        from vdesign.design.axes import ANY_DESIGN, text_option

        options: dict[object, Option] = {}
        for written in axis.runs[0]:
            is_any = written is ANY_DESIGN
            for option in map(text_option, self._visible(axis, asking)) if is_any else [written]:
                options.setdefault(option.value, option)
        for name in filter(None, options):
            design = self.referenced(str(name), axis.span, axis.input.form.kinds)
            options[name] = options[name]._replace(label=design.name, value=design.facts[0])
        return list(options.values())

    def _visible(self, axis: Axis, asking: Binding) -> list[str]:
        """The designs that `any` ranges over. A public design never picks a secret one."""
        in_on_secrets = GM_ONLY in asking.settings and asking.settings[GM_ONLY].value
        kinds, modules = axis.input.form.kinds, self.loader.modules[axis.span.source].visible
        drafts = (draft for module in modules for draft in module.file.drafts)
        fitting = (d for d in drafts if key(d.kind) in map(key, kinds) and d not in self._building)
        single = (d for d in map(self.design, fitting) if d and not d.membership)
        if names := [d.name for d in single if in_on_secrets or not d.gm_only]:
            return names
        message = f"there is no {listing(kinds, 'or')} for `any` to choose"
        raise error_at(
            "unknown-design", message, axis.span, "define one here, or `import` its file"
        )

    def bind(self, draft: Draft) -> Binding:
        """A design's own and inherited settings, with the designs that they name built."""
        module = self.loader.modules[draft.source]
        problems = list(module.heading_problems(draft))
        try:
            binding = self.binder(draft).bind(draft, self._base(draft) if draft.like else None)
        except DiagnosticError as error:
            raise type(error)(*problems, *error.diagnostics) from None
        binding.problems += problems
        for each in (binding, *binding.entries):
            for input_ in each.kind.references:
                if (setting := each.settings.get(input_.name)) and setting.value:
                    self._refer(each, input_)
        if GM_NOTES in binding.lines and self.audience != "gm":
            del binding.settings[GM_NOTES], binding.lines[GM_NOTES]  # So nothing can print it.
        if IMAGE in binding.lines:
            self._load_picture(binding)
        return binding

    def _load_picture(self, binding: Binding) -> None:
        from vdesign.design.pictures import read_picture

        setting, span = binding.settings[IMAGE], binding.lines[IMAGE].value
        if setting.value and not setting.input:  # A house kind may have an input of this name.
            try:
                picture = read_picture(self.loader.host, str(setting.value), span)
                binding.settings[IMAGE] = setting._replace(value=picture)
            except DiagnosticError as error:
                binding.problems += error.diagnostics

    def referenced(self, name: str, span: Span, kinds: Iterable[str] | None = None) -> Design:
        """The legal design that a name refers to, which must be of one of `kinds`."""
        target = self.loader.modules[span.source].find_for_input(name, span)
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
        name, line = str(binding.settings.pop(input_.name).value), binding.lines[input_.name]
        span, kinds = written_at(line.value), input_.form.kinds
        try:
            if not (facts := self._referred.get((span.source, name, kinds))):
                facts = self.referenced(name, span, kinds).facts[0]
                self._referred[span.source, name, kinds] = facts
            binding.settings[input_.name] = Setting(input_.name, input_, facts)
        except PassedOver:
            raise PassedOver(*binding.problems) from None
        except DiagnosticError as error:
            del binding.lines[input_.name]
            binding.spoiled.add(input_.name)
            lead = "" if isinstance(line, EntryHeading) else f"`{input_.name}`: "
            binding.problems += (evolve(e, message=lead + e.message) for e in error.diagnostics)

    def rules(self, draft: Draft) -> Rulebook:
        if rulebook := self.rulebook(self.loader.modules[draft.source]):
            return rulebook
        raise DiagnosticError()

    def binder(self, draft: Draft) -> Binder:
        if game := self.loader.modules[draft.source].game:
            return self.kept.get((game, draft.kind), lambda: _game(game).kind_of(draft))
        rules = self.rules(draft)
        if (wanted := (rules, draft.kind)) not in self._binders:
            choice = rules.shelf.digest, rules.name, rules.layers, rules.unswitched, draft.kind
            self._binders[wanted] = self.kept.get(choice, lambda: self._rule_kind(rules, draft))
        return self._binders[wanted]

    def _rule_kind(self, rulebook: Rulebook, draft: Draft) -> Kind:
        if not (kind := rulebook.kind(draft.kind)):
            message = f"the rulebook {rulebook.name} has no kind `{excerpt(draft.kind)}`"
            hint = _kind_advice(rulebook, draft) or respelling(draft.kind_span, rulebook.kinds)
            if key(draft.kind) == "profile":
                games = listing((f"`rulebook {game}`" for game in GAMES), "or")
                hint = f"a profile is for another game: start its file with {games}"
            raise error_at("unknown-kind", message, draft.kind_span, hint)
        try:
            return rule_kind(rulebook, rulebook.program(kind))
        except DiagnosticError as error:
            self.report(error.diagnostics)  # The rules' fault, and not this design's.
            raise DiagnosticError() from None

    def _base(self, draft: Draft) -> Binding:
        """The settings of the design that this one is like. A search stands for its best member.

        Chains may be long, so there is no recursion, and each link is bound, or fails, only once.
        """
        chain, link = {draft: None}, draft
        try:
            while link.like and (link := self._searched_model(link, draft)) not in self._bases:
                if link in chain:
                    message = f'"{excerpt(link.name)}" is like itself, through `like`'
                    raise error_at("cycle", message, link.like)
                chain[link] = None
            base = self._bases.get(link)
            if isinstance(base, DiagnosticError):
                raise type(base)(*base.diagnostics)
            for model in list(chain)[:0:-1]:
                base = self._bases[model] = self.binder(model).bind(model, base)
        except DiagnosticError as error:
            self._bases |= {each: error for each in chain if each not in self._bases}
            raise
        assert base
        return base

    def _searched_model(self, copy: Draft, asking: Draft) -> Draft:
        model = self.model(copy)
        if copy.like and model is not asking and model not in self._bases and is_search(model):
            self.referenced(unquote(copy.like.text), copy.like)
            self._bases[model] = self._winners[model]
        return model

    def model(self, draft: Draft) -> Draft:
        """The draft that a draft's `like` names."""
        assert draft.like
        modules = self.loader.modules
        model = modules[draft.source].find(unquote(draft.like.text), draft.like)
        if key(model.kind) != key(draft.kind):
            message = f'a {draft.kind} cannot be like "{excerpt(model.name)}", a {model.kind}'
            raise error_at("wrong-kind", message, draft.like)
        if modules[model.source].game != modules[draft.source].game:
            message = f'"{excerpt(model.name)}" is for another game'
            hint = "to issue one weapon in several games, tie each profile to a GURPS `design`"
            raise error_at("wrong-kind", message, draft.like, hint)
        return model


def _game(name: str) -> Game:
    """Imported late, so that a GURPS file pays nothing for the other games."""
    from vdesign.games import GAMES

    return GAMES[name]


def _kind_advice(rulebook: Rulebook, draft: Draft) -> Hint:
    """The rules' advice on a weapon that has no kind of its own, such as a mortar."""
    for kind in rulebook.kinds:
        with suppress(DiagnosticError):
            if advice := rulebook.program(kind).advice.get("kind", {}).get(key(draft.kind)):
                return Suggestion(advice, (Fix(draft.kind_span, "-".join(kind.split())),))
    return None
