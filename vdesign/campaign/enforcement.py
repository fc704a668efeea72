"""Hold every design to a campaign's rules, whatever its own file would prefer.

Nothing is overridden: a file that passes gives the same figures in `build` as it does here.
"""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.diagnostics import Diagnostic, error_at
from vdesign.base.names import key, listing
from vdesign.base.source import Span
from vdesign.catalog.modules import Loader, Module
from vdesign.syntax.files import phrase_span


def evasions(loader: Loader, campaign: Module) -> list[Diagnostic]:
    """The ways in which files, imported ones included, depart from the campaign's rulebooks."""
    if not (campaign.rulebook_names or campaign.file.lost_rules):
        hint = "--enforce takes the file that says `rulebook NAME extends ...`"
        whole = Span(campaign.file.source, 0, 0)
        raise error_at("unknown-rulebook", "this file defines no rulebook", whole, hint)
    trusted = set(campaign.visible)
    others = (module for module in loader.modules.values() if module not in trusted)
    return [
        Diagnostic("not-campaign-rules", message, span, hint)
        for module in others
        for message, span, hint in _departures(module, campaign)
    ]


def _departures(module: Module, campaign: Module) -> Iterator[tuple[str, Span, str]]:
    file, names, home = module.file, campaign.rulebook_names, campaign.file.source.path
    chosen = file.rulebook and key(file.rulebook.text) in map(key, names)
    if names and file.drafts and not (chosen or file.lost_rules):
        message = f"this campaign's designs must follow the rulebook {listing(names, 'or')}"
        hint = f"import {home}, and write `rulebook {names[-1]}`"
        yield message, file.rulebook or file.drafts[0].title, hint
    for switch in file.switches:
        assert switch.span
        message = f"a file may not switch {switch.patch} {'on' if switch.on else 'off'}"
        yield message, switch.span, f"the campaign's patches are chosen in {home}"
    for definition in file.definitions:
        name = phrase_span(file.source, definition.children[0])
        message = f"a file may not define a {definition.data} of its own"
        yield message, name, f"the campaign's rules belong in {home}"
