"""Check a house file's definitions under every rulebook in which they are meant to work."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from vdesign.diagnostics import Diagnostic, Refusal, refusal
from vdesign.names import key, listing
from vdesign.rules.library import Library
from vdesign.rules.patching import kinds_of, patched
from vdesign.rules.rulebook import DEFAULT, Rulebook, Shelf
from vdesign.source import Span
from vdesign.syntax import definitions as d
from vdesign.syntax.files import File, Switch

# Each trial compiles whole kinds, so their number decides how long a file can keep CI busy.
_MOST_TRIALS = 100


def verify(shelf: Shelf, file: File) -> None:
    trials = list(_trials(shelf, file))
    if len(trials) > _MOST_TRIALS:
        message = f"this file has more than {_MOST_TRIALS} rulebooks and optional patches"
        raise refusal("limit", message, Span(file.source, 0, 0), "put patches in a rulebook")
    problems: list[Diagnostic] = []
    for name, span, switches in trials:
        problems += (
            _at_home(shelf.library, file, span, _with_owner(shelf.library, problem))
            for problem in _problems(shelf, name, span, switches)
        )
    if problems:
        # A mistake in a part is met once for each kind that uses it.
        raise Refusal(*{(each.span, each.code): each for each in reversed(problems)}.values())


def _problems(
    shelf: Shelf, name: str, span: Span | None, switches: list[Switch]
) -> Iterator[Diagnostic]:
    try:
        rulebook = shelf.rulebook(name, span, switches)
        kinds = _touched(rulebook)
    except Refusal as error:
        yield from error.diagnostics
        return
    for kind in kinds:
        try:
            rulebook.analysis(kind)
        except Refusal as error:
            yield from error.diagnostics


def _at_home(library: Library, file: File, trial: Span | None, problem: Diagnostic) -> Diagnostic:
    """A shipped rule that a house rule breaks is the house rule's mistake."""
    if not (problem.span and problem.span.source.path.startswith(d.SHIPPED)):
        return problem
    targets = (change.path[-1] for patch in library.patches.values() for change in patch.changes)
    own = [name for name in targets if name.span.source is file.source]
    named = (name.span for name in own if key(name.text) == key(problem.span.text))
    span = next(named, trial if trial and trial.source is file.source else Span(file.source, 0, 0))
    return evolve(problem, span=span, related=((problem.span, "it breaks this"), *problem.related))


def _with_owner(library: Library, problem: Diagnostic) -> Diagnostic:
    """A rule added to every weapon often reads something that only some kinds have."""
    if problem.code != "unknown-name" or not problem.span:
        return problem
    name = key(problem.span.text)
    owners = [
        f"`add {part.name.text} {{`"
        for part in library.parts.values()
        if any(key(member.name.text) == name for member in part.body)
    ]
    if not 0 < len(owners) <= 4:
        return problem
    return evolve(problem, hint=f"only some kinds have it: try {listing(owners, 'or')}")


def _trials(shelf: Shelf, file: File) -> Iterator[tuple[str, Span | None, list[Switch]]]:
    """Each rulebook of the file, and each of its other patches alone on the last of them."""
    library = shelf.library

    def is_here(member: d.Member) -> bool:
        return member.name.span.source is file.source

    books = [book for book in library.rulebooks.values() if is_here(book)]
    for book in books:
        yield book.name.text, book.name.span, []
    base = books[-1].name.span if books else file.rulebook
    name = base.text if base else DEFAULT
    if any(map(is_here, library.parts.values())):
        yield name, base, []
    tried = {key(switch.patch) for book in books for switch in book.switches if switch.on}
    for patch in filter(is_here, library.patches.values()):
        if key(patch.name.text) not in tried:
            span = patch.name.span
            on = [*sorted(library.needed_by(patch)), patch.name.text]
            switches = [Switch(each, True, span) for each in on]
            switches += [Switch(each.text, False, each.span) for each in patch.excludes]
            yield name, base, switches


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
