"""Check a house file's definitions under every rulebook in which they are meant to work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from vdesign.diagnostics import Diagnostic, Refusal
from vdesign.names import key
from vdesign.rules.patching import kinds_of, patched
from vdesign.rules.rulebook import DEFAULT, Rulebook, Shelf
from vdesign.syntax import definitions as d
from vdesign.syntax.files import File, Switch


def verify(shelf: Shelf, file: File) -> None:
    problems: list[Diagnostic] = []
    for select in _trials(shelf, file):
        try:
            rulebook = select()
            kinds = _touched(rulebook)
        except Refusal as error:
            problems += error.diagnostics
            continue
        for kind in kinds:
            try:
                rulebook.program(kind)
            except Refusal as error:
                problems += error.diagnostics
    if problems:
        # A mistake in a part is met once for each kind that uses it.
        raise Refusal(*{(each.span, each.code): each for each in reversed(problems)}.values())


def _trials(shelf: Shelf, file: File) -> Iterator[Callable[[], Rulebook]]:
    """Each rulebook of the file, and each of its other patches alone on the last of them."""
    library = shelf.library

    def is_here(member: d.Member) -> bool:
        return member.name.span.source is file.source

    books = [book for book in library.rulebooks.values() if is_here(book)]
    for book in books:
        yield partial(shelf.rulebook, book.name.text, book.name.span)
    base = books[-1].name.span if books else file.rulebook
    name = base.text if base else DEFAULT
    if any(map(is_here, library.parts.values())):
        yield partial(shelf.rulebook, name, base)
    tried = {key(switch.patch) for book in books for switch in book.switches if switch.on}
    for patch in filter(is_here, library.patches.values()):
        if key(patch.name.text) not in tried:
            span = patch.name.span
            on = [*sorted(library.needed_by(patch)), patch.name.text]
            switches = [Switch(each, True, span) for each in on]
            switches += [Switch(each.text, False, each.span) for each in patch.excludes]
            yield partial(shelf.rulebook, name, base, switches)


def _touched(rulebook: Rulebook) -> list[str]:
    """The kinds that house rules have a hand in."""
    library = rulebook.shelf.library
    patches = (library.patches[key(name)] for name in rulebook.patches)
    house = [patch for patch in patches if patch.origin.is_house_rule]
    targets = {key(change.path[0].text) for patch in house for change in patch.changes}
    return [
        kind.name.text
        for kind in kinds_of(library, rulebook.layers).values()
        if kind.origin.is_house_rule or targets & patched(library, rulebook.layers, kind).parts
    ]
