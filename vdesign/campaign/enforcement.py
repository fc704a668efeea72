"""Hold every design to a campaign's rules, and find house rules that apply to no design.

Nothing is overridden: a file that passes gives the same figures in `build` as it does here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vdesign.base.diagnostics import Diagnostic, error_at
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import GAMES, Loader, Module
from vdesign.design.clauses import clauses
from vdesign.design.settings import OVERRIDE
from vdesign.syntax.files import phrase_span, spoken

OVERRIDES_ALLOWED = "allow-overrides"  # a shipped patch


def evasions(loader: Loader, campaign: Module) -> list[Diagnostic]:
    """The ways in which files, imported ones included, depart from the campaign's rulebooks."""
    names = _rulebooks(campaign)
    if not (names or campaign.lost_rules):
        hint = "--enforce takes the file that says `rulebook NAME extends ...`"
        whole = Span(campaign.file.source, 0, 0)
        raise error_at("unknown-rulebook", "this file names no rulebook", whole, hint)
    trusted = set(campaign.visible)
    return [
        Diagnostic("not-campaign-rules", message, span, hint)
        for module in loader.modules.values()
        if module not in trusted
        for message, span, hint in _departures(module, names, campaign.file.source.path)
    ]


def overrides(catalog: Catalog, home: str) -> Iterator[Diagnostic]:
    """An error for each `override` line, unless the campaign's rulebook allows them."""
    hint = f"to allow them, add `with {OVERRIDES_ALLOWED}` to the rulebook in {home}"
    for module in catalog.loader.modules.values():
        drafts = (each for draft in module.file.drafts for each in (draft, *draft.entries))
        for line in (line for each in drafts if each.clauses for line in clauses(each, OVERRIDE)):
            rules = catalog.rulebook(module)
            if rules and OVERRIDES_ALLOWED not in rules.patches:
                message = "this campaign's designs may not override their figures"
                yield Diagnostic("not-campaign-rules", message, line.span, hint)


def _rulebooks(campaign: Module) -> list[str]:
    """The rulebooks that the campaign's file defines or names, and its imports' games."""
    named = [] if campaign.file.drafts else list(map(spoken, campaign.file.choices))
    if campaign.rulebook_names:  # A `rulebook lloyd`, pasted with a recipe, must not lift its bans.
        house = (name for each in campaign.house for name in each.rulebook_names)
        allowed = set(map(key, (*GAMES, *house)))
        named = [name for name in named if key(name) in allowed]
    games = filter(None, (each.game for each in campaign.visible))
    return list(dict.fromkeys([*campaign.rulebook_names, *named, *games]))


def _departures(module: Module, names: list[str], home: str) -> Iterator[tuple[str, Span, str]]:
    file = module.file
    follows = key(module.rulebook_name) in map(key, names)
    if names and file.drafts and not (follows or file.lost_rules):
        message = f"this campaign's designs must follow the rulebook {listing(names, 'or')}"
        hint = f"import {home}, and write `rulebook {names[0]}`"
        if module.game:
            hint = f"to allow this game, add a line `rulebook {module.game}` to {home}"
        yield message, file.rulebook or file.drafts[0].title, hint
    for switch in file.switches:
        assert switch.span
        message = f"a file may not switch {switch.patch} {'on' if switch.on else 'off'}"
        yield message, switch.span, f"the campaign's patches are chosen in {home}"
    for definition in file.definitions:
        name = phrase_span(file.source, definition.children[0])
        message = f"a file may not define a {definition.data} of its own"
        yield message, name, f"the campaign's rules belong in {home}"


def _named_in(modules: Iterable[Module], rule: str) -> set[str]:
    """The keys of all the names that definitions list in lines of one rule of the grammar."""
    return {
        key(phrase_span(module.file.source, name).text)
        for module in modules
        for definition in module.file.definitions
        for line in definition.find_data(rule)
        for name in line.find_data("phrase")
    }


def unused_rules(catalog: Catalog, campaign: Module | None) -> Iterator[Diagnostic]:
    """Warn of rules that apply to no design. Only a whole folder, or a campaign, can tell."""
    loader = catalog.loader
    modules = list(loader.modules.values())
    designing = [each for each in modules if each.file.drafts]
    is_whole = loader.folders and designing and not any(each.lost_rules for each in modules)
    if any(loader.overrides) or not (campaign or is_whole):
        return
    seen = dict.fromkeys(campaign.house if campaign else (h for d in designing for h in d.house))
    switched, used = _named_in(seen, "switch"), _named_in(seen, "use")
    if not campaign:  # A campaign's designs may switch nothing.
        switched |= {key(switch.patch) for each in modules for switch in each.file.switches}
    followed = {key(each.rulebook_name) for each in designing}
    for module in seen:
        books = (each for each in module.file.definitions if each.data == "rulebook")
        bases = (phrase_span(module.file.source, b.children[1]) for b in books if b.children[1])
        followed |= {key(name.text) for name in (*bases, *module.file.choices)}
    if campaign and len(campaign.rulebook_names) == 1:  # Designs that do not follow it are errors.
        followed.add(key(campaign.rulebook_names[0]))
    # The followers of a rulebook from outside the folder may be outside it too.
    inside = set(catalog.roots if is_whole else ())
    for module in seen if campaign else modules:
        for definition in module.file.definitions[: None if module in seen else 1]:
            span = phrase_span(module.file.source, definition.children[0])
            name = excerpt(spoken(span))
            if module not in seen:
                message, hint = "these rules reach no design", "`import` this file where they apply"
            elif definition.data == "patch" and key(span.text) not in switched:
                message = f"nothing switches on the patch {name}"
                hint = f"write `with {name}` in the rulebook, or `without {name}` to keep it off"
            elif definition.data == "part" and key(span.text) not in used:
                message, hint = f"no kind uses the part {name}", f"add a line `use {name}` to one"
            elif definition.data == "rulebook" and module in inside and key(name) not in followed:
                message = f"no design follows the rulebook {name}"
                hint = f"write `rulebook {name}` in the files that should"
                hint += " or, to keep it, in this one"
            else:
                continue
            yield Diagnostic("no-effect", message, span, hint, "warning")
