"""Build one profile: read it, fill it in from its GURPS design, and check it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Severity, error_at
from vdesign.base.names import closest, excerpt, key, title_key
from vdesign.base.source import Span
from vdesign.catalog.drafting import drafting_problems
from vdesign.design.results import Design
from vdesign.games.binding import Binder, Entries
from vdesign.games.fields import ALWAYS, DESIGN, Values
from vdesign.games.game import Game, Problem
from vdesign.games.games import GAMES
from vdesign.games.physique import physique_of
from vdesign.games.profile import KIND, Profile, attribute
from vdesign.syntax.designs import Draft

if TYPE_CHECKING:
    from vdesign.catalog.catalog import Catalog

# A binder remembers what it has read, for as long as its catalog lives.
_binders: WeakKeyDictionary[Catalog, dict[str, Binder]] = WeakKeyDictionary()


def build_profile(catalog: Catalog, draft: Draft, rulebook: str) -> Profile:
    game, module = GAMES[rulebook], catalog.loader.modules[draft.source]
    for switch in module.file.switches if draft is module.file.drafts[0] else ():
        message = f"patches are for GURPS, and this file's rulebook is {rulebook}"
        catalog.report([Diagnostic("unavailable", message, switch.span, "remove this line")])
    problems = list(drafting_problems(module, draft))
    profile = None
    try:
        profile = _profile(catalog, draft, game)
        problems += (_placed(each, profile, "warning") for each in profile.evaluator.warnings())
    except DiagnosticError as error:
        problems += error.diagnostics
    if draft.clauses and key(draft.kind) == KIND:
        from vdesign.games.expectations import check_clauses

        problems += check_clauses(draft, game, profile)
    if profile is None or any(problem.severity == "error" for problem in problems):
        raise DiagnosticError(*problems)
    catalog.report(problems, draft.name)
    return profile


def _profile(catalog: Catalog, draft: Draft, game: Game) -> Profile:
    entries = _entries(catalog, draft, game)
    values: dict[str, Any] = entries.stated()
    problems = entries.problems
    if not _lacks_selector(game, entries, values):
        problems += _drop_inapplicable(draft, game, entries, values)
    borrowed = {}
    try:
        borrowed = _borrowed(catalog, game, entries, values)
    except DiagnosticError as error:
        span = entries.lines[DESIGN.name].value
        for each in error.diagnostics:
            problems.append(evolve(each, message=f"`design`: {each.message}", span=span))
        entries.spoiled.add(DESIGN.name)
    values |= borrowed
    if DESIGN.name not in entries.spoiled:
        problems += _missing(draft, game, entries, values)
    if problems or entries.spoiled:
        raise DiagnosticError(*problems)
    given = {attribute(name): value for name, value in values.items() if value is not None}
    # An error about a borrowed input points at the `design` line.
    places = entries.lines
    if borrowed:
        places = places | dict.fromkeys(borrowed, places[DESIGN.name])
    profile = Profile(
        draft.name, draft, entries.settings, game, game.evaluator(**given), sorted(borrowed), places
    )
    if errors := [_placed(error, profile, "error") for error in profile.evaluator.errors()]:
        raise DiagnosticError(*errors)
    return profile


def _entries(catalog: Catalog, draft: Draft, game: Game) -> Entries:
    if key(draft.kind) != KIND:
        message = f"the rulebook {game.name} has no kind `{excerpt(draft.kind)}`, only `{KIND}`"
        hint = "a GURPS design goes in a file of its own; `import` it, and name it in `design:`"
        if closest(draft.kind, [KIND]):
            hint = f"did you mean `{KIND}`?"
        raise error_at("unknown-kind", message, draft.kind_span, hint)

    def model_of(follower: Draft) -> Draft:
        model = catalog.model(follower)
        if catalog.loader.modules[model.source].game != game.name:
            message = f'"{excerpt(model.name)}" is not a profile of {game.name}'
            hint = "to issue one weapon in several games, tie each profile to a GURPS `design`"
            raise error_at("wrong-kind", message, follower.like, hint)
        return model

    binders = _binders.setdefault(catalog, {})
    if game.name not in binders:
        binders[game.name] = Binder(game)
    return binders[game.name].bind(draft, model_of)


def _lacks_selector(game: Game, entries: Entries, values: Values) -> bool:
    """Whether there is no telling which inputs apply."""
    if values.get(game.selector) or game.selector in entries.spoiled:
        return game.selector in entries.spoiled
    return bool(game.field_named[game.selector].required) and not values.get(DESIGN.name)


def _drop_inapplicable(
    draft: Draft, game: Game, entries: Entries, values: dict[str, Any]
) -> list[Diagnostic]:
    """An input that does not apply is an error, unless it was inherited."""
    problems = []
    stated = dict.fromkeys(entries.spoiled, ...) | values
    for field in game.fields:
        if field.only is ALWAYS or values.get(field.name) is None or field.applies(stated):
            continue
        del values[field.name]
        if (line := entries.lines[field.name]) in draft.fields:
            entries.spoiled.add(field.name)
            message = f"`{excerpt(line.span.text)}` does not apply: `{field.name}` is for"
            problems.append(
                Diagnostic("not-applicable", f"{message} {field.only.words}", line.span)
            )
    return problems


def _borrowed(catalog: Catalog, game: Game, entries: Entries, stated: Values) -> dict[str, Any]:
    """The inputs that the profile omits and its design has. Even a dash is not an omission."""
    if not (name := stated.get(DESIGN.name)):
        return {}
    design = _gurps_design(catalog, name, entries.lines[DESIGN.name].value, game.design_kinds)
    offered = game.borrow(physique_of(design), stated)
    return {name: value for name, value in offered.items() if value and name not in stated}


def _gurps_design(catalog: Catalog, name: str, span: Span, kinds: tuple[str, ...]) -> Design:
    """A profile often has the name of its design, so no profile ever hides one."""
    visible, wanted = catalog.loader.modules[span.source].visible, title_key(name)
    owners = [module for module in visible if wanted in module.drafts]
    titles = [module.drafts[wanted].title for module in owners if not module.game]
    if len(titles) > 1:
        message = f'more than one imported design is called "{excerpt(name)}"'
        related = tuple((title, "one is here") for title in titles)
        raise DiagnosticError(Diagnostic("ambiguous-design", message, span, related=related))
    if owners and not titles:
        message = f'there is no GURPS design "{excerpt(name)}", only a profile'
        hint = "`import` the design's file; to copy another profile, use `like`"
        raise error_at("unknown-design", message, span, hint)
    return catalog.referenced(name, titles[0] if titles else span, kinds)


def _missing(draft: Draft, game: Game, entries: Entries, values: Values) -> Iterator[Diagnostic]:
    for field in game.fields:
        name, required = field.name, field.required
        if not required or values.get(name) is not None or name in entries.spoiled:
            continue
        if required is ALWAYS or (values.get(game.selector) and required.holds(values)):
            span = entries.lines[name].span if name in values else draft.title
            message = f"{required.words} needs `{name}`: {field.advice}"
            yield Diagnostic("missing-input", message, span)


def _placed(problem: Problem, profile: Profile, severity: Severity) -> Diagnostic:
    """The problem at its input's line, or at the profile's name if it has no line of its own."""
    line = profile.places.get(problem.field)
    span: Span = line.span if line and line in profile.draft.fields else profile.draft.title
    return Diagnostic(problem.code, problem.message, span, problem.hint, severity)
