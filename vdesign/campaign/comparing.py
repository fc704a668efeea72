"""Compare a catalog under two choices of rules."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from attrs import Factory, define

from vdesign.base.diagnostics import Diagnostic
from vdesign.campaign.bisect import Laboratory, Route, has_rules
from vdesign.campaign.differences import Diff, Difference, Status
from vdesign.campaign.printed import Change, Printed, appearance, changes, printed
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Overrides
from vdesign.design.results import Design, Weapon
from vdesign.syntax.designs import Draft


def compare(catalog: Catalog, before: Overrides, after: Overrides) -> Diff:
    """The catalog is one that follows its files' own choice of rules."""
    laboratory = Laboratory(catalog.loader)
    sides = laboratory.catalog(before), laboratory.catalog(after)
    for side in sides:
        side.roots = catalog.roots
    old_errors, new_errors = errors = [Errors(side.build().diagnostics) for side in sides]

    def differences(draft: Draft) -> Iterator[Difference | None]:
        """For each design that it stands for; None for one that is unchanged."""
        subject, file = Subject(draft), draft.source.path
        old, new = (subject.figures(side) or {} for side in sides)
        if not (old or new):
            yield Difference(draft.name, file, "illegal either way", reasons=new_errors.of(draft))
        for name in {**old, **new}:
            if name not in old or name not in new:
                status: Status = "became legal" if name in new else "became illegal"
                reasons = (old_errors if name in new else new_errors).of(draft)
                causes = subject.legality_causes(name, laboratory.route(before, after, draft))
                yield Difference(name, file, status, reasons=reasons, causes=causes)
            elif changed := list(changes(old[name], new[name])):
                route = laboratory.route(before, after, draft)
                blamed = (c._replace(causes=subject.causes(name, c, route)) for c in changed)
                yield Difference(name, file, "changed", tuple(blamed))
            else:
                yield None

    drafts = [draft for module in catalog.roots for draft in module.file.drafts]
    verdicts = list(chain(*map(differences, drafts)))
    found = list(filter(None, verdicts))
    mistakes = _mistakes(catalog, errors, found)
    return Diff(describe(before), describe(after), found, len(verdicts) - len(found), mistakes)


def _mistakes(catalog: Catalog, sides: list[Errors], found: list[Difference]) -> list[Diagnostic]:
    """What is wrong under the files' own rules too, and is no part of a difference."""
    own = catalog.build().diagnostics if any(side.all for side in sides) else catalog.diagnostics
    hopeless = {(each.file, each.name) for each in found if each.status == "illegal either way"}
    return [
        problem
        for problem in Errors(own).all
        if problem.design is None or (problem.file, problem.design) in hopeless
    ]


def describe(choice: Overrides) -> str:
    on, off = ([each.patch for each in choice.switches if each.on is on] for on in (True, False))
    words = [choice.rulebook or "own rules"]
    words += [f"with {', '.join(on)}"] * bool(on) + [f"without {', '.join(off)}"] * bool(off)
    return " ".join(words)


class Errors:
    """A build's errors, by the design that they make illegal."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.all = [each for each in diagnostics if each.severity == "error"]
        self._messages: dict[tuple[str | None, str | None], list[str]] = {}
        for each in self.all:
            self._messages.setdefault((each.file, each.design), []).append(each.message)

    def of(self, draft: Draft) -> tuple[str, ...]:
        """The design's own or, failing that, those of its file or of the design that it is like."""
        file, messages = draft.source.path, self._messages
        inherited = [f"it is like {draft.like.text}"] if draft.like else []
        return tuple(messages.get((file, draft.name)) or messages.get((file, None)) or inherited)


@define(eq=False)
class Subject:
    """One design as written, to be built under many choices of rules."""

    draft: Draft
    _figures: dict[Catalog, dict[str, Printed] | None] = Factory(dict)
    _by_appearance: dict[Hashable, Printed] = Factory(dict)

    def figures(self, catalog: Catalog) -> dict[str, Printed] | None:
        """Those of its legal designs by name, as a family has many. None if the rules fail."""
        if catalog not in self._figures:
            self._figures[catalog] = (
                {design.name: self._printed(design) for design in catalog.designs(self.draft)}
                if has_rules(catalog, self.draft)
                else None
            )
        return self._figures[catalog]

    def _printed(self, design: Design) -> Printed:
        """Most stops give a design the same figures as some other, so they are formatted once."""
        if not isinstance(design, Weapon):
            return printed(design)
        look = appearance(design)
        if look not in self._by_appearance:
            self._by_appearance[look] = printed(design)
        return self._by_appearance[look]

    def causes(self, name: str, change: Change, route: Route) -> tuple[str, ...]:
        def observe(stop: Catalog) -> tuple[str, ...] | None:
            if not (figures := (self.figures(stop) or {}).get(name)):
                return None
            rounds = [change.ammo] if change.ammo else figures.rounds or [""]
            return *rounds, *(figures.figure(change.stat, ammo) for ammo in rounds)

        return route.causes(observe)

    def legality_causes(self, name: str, route: Route) -> tuple[str, ...]:
        def observe(stop: Catalog) -> bool | None:
            figures = self.figures(stop)
            return None if figures is None else name in figures

        return route.causes(observe)
