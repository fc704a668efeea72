"""Check a house file's definitions under every rulebook in which they are meant to work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import key, listing
from vdesign.base.source import SHIPPED, Span
from vdesign.compiler.analyser import check_house_checks
from vdesign.compiler.library import Layers, Library
from vdesign.compiler.patching import Kinds, kinds_of, parts_of
from vdesign.syntax import declarations as d
from vdesign.syntax.files import File, Switch

# These decide how long a file can keep CI busy.
_MOST_TRIALS = 100
_MOST_ANALYSES = 300


def verify(
    library: Library, file: File, default: str, check: Callable[[Layers, str], object]
) -> None:
    """`check` analyses one kind. `default` is the rulebook of a file that names none."""

    def too_many(what: str) -> DiagnosticError:
        whole = Span(file.source, 0, 0)
        return error_at("limit", f"this file has {what}", whole, "put patches in a rulebook")

    trials = list(_trials(library, file, default))
    if len(trials) > _MOST_TRIALS:
        raise too_many(f"more than {_MOST_TRIALS} rulebooks and optional patches")
    problems: list[Diagnostic] = []

    @contextmanager
    def collecting(trial: Span | None, kind: d.KindDecl | None = None) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as error:
            explained = (_suggest_parts(library, each) for each in error.diagnostics)
            problems.extend(
                _blame_house_rule(library, file, trial, kind, each) for each in explained
            )

    work: list[tuple[Span | None, Layers, Kinds, d.KindDecl]] = []
    for name, span, switches in trials:
        with collecting(span):
            layers = library.layers(name, span, switches)
            kinds = Kinds(library, layers)
            house = _house_changes(library, [each.patch for each in switches] or chain(*layers))
            for kind in kinds_of(library, layers).values():
                is_new = kind.origin.is_house_rule and not switches
                if is_new or _reaching(house, kinds, kind):
                    work.append((span, layers, kinds, kind))
        if len(work) > _MOST_ANALYSES:
            raise too_many(f"rulebooks and optional patches that reach over {_MOST_ANALYSES} kinds")
    for span, layers, kinds, kind in work:
        with collecting(span, kind):
            changes = _reaching(_house_changes(library, chain(*layers)), kinds, kind)
            # No rule reads a requirement, so a ban cannot break the shipped ones.
            if not kind.origin.is_house_rule and all(map(_only_adds_checks, changes)):
                check_house_checks(kinds.members(kind.name.text), kinds)
            else:
                check(layers, kind.name.text)
    if problems:
        # A mistake in a part is met once for each kind that uses it.
        raise DiagnosticError(
            *{(each.span, each.code): each for each in reversed(problems)}.values()
        )


def _blame_house_rule(
    library: Library, file: File, trial: Span | None, kind: d.KindDecl | None, problem: Diagnostic
) -> Diagnostic:
    """Move an error in a shipped rule to the house kind or change that caused it."""
    if not (problem.span and problem.span.source.path.startswith(SHIPPED)):
        return problem
    changes = (change for patch in library.patches.values() for change in patch.changes)
    targets = (change.path[-1] for change in changes if change.verb != "add")
    named = [name.span for name in targets if key(name.text) == key(problem.span.text)]
    suspects = filter(None, [kind.name.span if kind else None, *named, trial])
    span = next((each for each in suspects if each.source is file.source), Span(file.source, 0, 0))
    return evolve(problem, span=span, related=((problem.span, "it breaks this"), *problem.related))


def _suggest_parts(library: Library, problem: Diagnostic) -> Diagnostic:
    """For an unknown name, hint at the parts that define it."""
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


def _trials(
    library: Library, file: File, default: str
) -> Iterator[tuple[str, Span | None, list[Switch]]]:
    """Each rulebook of the file, and each of its other patches alone on the last of them."""

    def is_here(member: d.Member) -> bool:
        return member.name.span.source is file.source

    books = [book for book in library.rulebooks.values() if is_here(book)]
    for book in books:
        yield book.name.text, book.name.span, []
    base = books[-1].name.span if books else file.rulebook
    name = base.text if base else default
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


def _house_changes(library: Library, names: Iterable[str]) -> list[d.Amendment]:
    patches = (library.patches[key(name)] for name in names)
    return [change for patch in patches if patch.origin.is_house_rule for change in patch.changes]


def _reaching(changes: list[d.Amendment], kinds: Kinds, kind: d.KindDecl) -> list[d.Amendment]:
    parts = parts_of(kinds.members(kind.name.text))
    return [change for change in changes if key(change.path[0].text) in parts]


def _only_adds_checks(change: d.Amendment) -> bool:
    is_block = change.verb == "add" and len(change.path) == 1 and isinstance(change.content, tuple)
    return is_block and all(isinstance(member, d.CheckDecl) for member in change.members)
