"""Check a house file's declarations under every rulebook in which they are meant to work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import key, listing
from vdesign.base.source import Origin, Source, Span
from vdesign.compiler.library import Layers, Library
from vdesign.compiler.lower_declarations import LoweredKind
from vdesign.compiler.members import Members
from vdesign.compiler.patching import PatchedKinds
from vdesign.syntax import declarations as d
from vdesign.syntax.files import File, Switch

# These decide how long a file can keep CI busy.
_MOST_TRIALS = 100
_MOST_ANALYSES = 300


def verify(
    library: Library, file: File, default: str, check: Callable[[Layers, str], object]
) -> None:
    """`check` checks one whole kind. `default` is the rulebook of a file that names none."""
    problems: list[Diagnostic] = []

    def too_many(what: str) -> DiagnosticError:
        whole = Span(file.source, 0, 0)
        return error_at("limit", f"this file has {what}", whole, "put patches in a rulebook")

    @contextmanager
    def collecting(trial: Span | None, kind: Span | None = None) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as error:
            hinted = (_suggest_parts(library, each) for each in error.diagnostics)
            problems.extend(_blame(library, file.source, each, kind, trial) for each in hinted)

    if len(trials := list(_trials(library, file, default))) > _MOST_TRIALS:
        raise too_many(f"more than {_MOST_TRIALS} rulebooks and optional patches")
    work: list[tuple[Span | None, PatchedKinds, d.KindDecl]] = []
    for name, span, switches in trials:
        with collecting(span):
            kinds = PatchedKinds(library, library.layers(name, span, switches))
            tried = [switch.patch for switch in switches] or [*chain(*kinds.layers)]
            for kind in kinds.in_force.values():
                is_new = kind.origin.is_house_rule and not switches
                if is_new or _house_changes(kinds.members(kind.name.text), tried):
                    work.append((span, kinds, kind))
        if len(work) > _MOST_ANALYSES:
            raise too_many(f"rulebooks and optional patches that reach over {_MOST_ANALYSES} kinds")
    for span, kinds, kind in work:
        with collecting(span, kind.name.span):
            members = kinds.members(kind.name.text)
            changes = _house_changes(members, chain(*kinds.layers))
            if kind.origin.is_house_rule or not all(map(_only_adds_checks, changes)):
                check(kinds.layers, members.path)
            else:  # No rule reads a requirement, so a ban cannot break the shipped rules.
                own = (each for each in members.checks.values() if each.origin.is_house_rule)
                LoweredKind(kinds, members.path).lower_checks(own)
    if problems:
        # A mistake in a part is met once for each kind that uses the part.
        distinct = {(each.span, each.code): each for each in reversed(problems)}
        raise DiagnosticError(*distinct.values())


def _trials(
    library: Library, file: File, default: str
) -> Iterator[tuple[str, Span | None, list[Switch]]]:
    """Each rulebook of the file, and each of its other patches alone on the last of them."""

    def is_here(member: d.Member) -> bool:
        return member.name.span.source is file.source

    books = list(filter(is_here, library.rulebooks.values()))
    yield from ((book.name.text, book.name.span, []) for book in books)
    base = books[-1].name.span if books else file.rulebook
    name = base.text if base else default
    if any(map(is_here, library.parts.values())):
        yield name, base, []
    tried = {key(switch.patch) for book in books for switch in book.switches if switch.on}
    for patch in filter(is_here, library.patches.values()):
        if key(patch.name.text) not in tried:
            on = [*sorted(library.needed_by(patch)), patch.name.text]
            switches = [Switch(each, True, patch.name.span) for each in on]
            yield name, base, switches + [Switch(n.text, False, n.span) for n in patch.excludes]


def _house_changes(members: Members, patches: Iterable[str]) -> list[d.Amendment]:
    """The changes that the house's patches, among some, make to a kind."""
    found, targets = (members.library.patches[key(name)] for name in patches), members.targets
    changes = (change for patch in found if patch.origin.is_house_rule for change in patch.changes)
    return [change for change in changes if key(change.path[0].text) in targets]


def _only_adds_checks(change: d.Amendment) -> bool:
    is_block = change.verb == "add" and len(change.path) == 1 and isinstance(change.content, tuple)
    return is_block and all(isinstance(member, d.CheckDecl) for member in change.members)


def _blame(
    library: Library, house: Source, problem: Diagnostic, kind: Span | None, trial: Span | None
) -> Diagnostic:
    """Move an error in a shipped rule to the house kind, change or rulebook that caused it."""
    if not problem.span or Origin(problem.span).is_house_rule:
        return problem
    changes = (change for patch in library.patches.values() for change in patch.changes)
    targets = (change.path[-1] for change in changes if change.verb != "add")
    named = [name.span for name in targets if key(name.text) == key(problem.span.text)]
    suspects = filter(None, [kind, *named, trial])
    span = next((each for each in suspects if each.source is house), Span(house, 0, 0))
    return evolve(problem, span=span, related=((problem.span, "it breaks this"), *problem.related))


def _suggest_parts(library: Library, problem: Diagnostic) -> Diagnostic:
    """For an unknown name, hint at the parts that define it."""
    if problem.code != "unknown-name" or not problem.span:
        return problem
    owners = [
        f"`add {part.name.text} {{`"
        for part in library.parts.values()
        if any(key(member.name.text) == key(problem.span.text) for member in part.body)
    ]
    if not 0 < len(owners) <= 4:
        return problem
    return evolve(problem, hint=f"only some kinds have it: try {listing(owners, 'or')}")
