"""The choice of rulebook and patches. It lives in the file's header, so it goes with the file."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.compiler.library import Library
from vdesign.editing.document import OpenFile
from vdesign.editing.splicing import replaced, with_statement, without_name
from vdesign.syntax.files import File, parse_file


def rules_view(file: OpenFile) -> dict[str, Any]:
    """The rulebooks and patches that a page offers, and which are on."""
    try:
        library = _library(file)
    except UsageError as reason:
        return {"note": str(reason), "rulebooks": [], "patches": []}
    chosen, usual = key(file.module.rulebook_name), _usual(file)
    # If the switches conflict, show those asked for, so that the player can take one back.
    on = set(map(key, file.rulebook.patches)) if file.rulebook else _asked(file.module.file, usual)
    return {
        "rulebooks": [
            {"name": book.name.text, "about": book.about, "is_on": name == chosen}
            for name, book in library.rulebooks.items()
        ],
        "patches": [
            {"name": each.name.text, "about": each.about, "is_on": k in on, "is_usual": k in usual}
            for k, each in sorted(library.patches.items())
        ],
    }


def with_rulebook(header: File, name: str) -> str:
    if header.rulebook:
        return replaced(header.rulebook, name)
    return with_statement(header, f"rulebook {name}", after=None)


def with_switch(file: OpenFile, name: str, *, on: bool) -> str:
    """Switch a patch on with those that it needs, or off with those that need it.

    They go in one statement, so that switching the patch back can tell which came along with it.
    """
    library, header, usual, wanted = _library(file), file.module.file, _usual(file), key(name)
    if wanted not in library.patches:
        raise UsageError(f"There is no patch {name}.")
    needs = {patch: library.needed_by(each) for patch, each in library.patches.items()}
    users = {patch for patch in needs if wanted in needs[patch]}
    along, brought = (needs[wanted], users) if on else (users, needs[wanted])
    lines = {key(each.patch): each.span and each.span.line for each in header.switches}
    beside = {patch for patch in brought & lines.keys() if lines[patch] == lines.get(wanted)}
    if not on:  # A patch that came along stays while another needs it.
        others = _asked(header, usual) - {wanted, *along, *beside}
        beside = beside.difference(*(needs.get(patch, ()) for patch in others))
    header = _without_switches(header, {wanted, *along, *beside}, on=not on)
    asked = _asked(header, usual)
    if not (missing := [patch for patch in (wanted, *sorted(along)) if (patch in asked) != on]):
        return header.source.text
    names = ", ".join(library.patches[patch].name.text for patch in missing)
    last = header.switches[-1].span if header.switches else header.rulebook
    return with_statement(header, f"{'with' if on else 'without'} {names}", after=last)


def _library(file: OpenFile) -> Library:
    if game := file.module.game:
        raise UsageError(f"This file is for the game {game}, which has no patches.")
    try:
        return file.catalog.loader.shelf(file.module).library
    except DiagnosticError:
        raise UsageError("The house rules have a mistake. Mend that first.") from None


def _usual(file: OpenFile) -> set[str]:
    """The keys of the patches that the file's rulebook has by itself."""
    with suppress(DiagnosticError, UsageError):
        layers = _library(file).layers(file.module.rulebook_name, None, ())
        return {key(patch) for layer in layers for patch in layer}
    return set()


def _asked(header: File, usual: set[str]) -> set[str]:
    """The keys of the patches that are on after the file's switches, whether or not they agree."""
    states = dict.fromkeys(usual, True) | {key(each.patch): each.on for each in header.switches}
    return {patch for patch, on in states.items() if on}


def _without_switches(header: File, patches: set[str], on: bool) -> File:
    """Less every `with` of some patches, or every `without`."""
    for switch in header.switches:
        if switch.span and switch.on == on and key(switch.patch) in patches:
            shorter = parse_file(Source("", without_name(header, switch.span)))
            return _without_switches(shorter, patches, on)
    return header
