"""Search from Python. The command and the workbench go through here too."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import frozen

from vdesign import api
from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog, Progress
from vdesign.design.clauses import is_open
from vdesign.design.results import Result
from vdesign.searching.search import TOP as TOP
from vdesign.searching.search import Ranking
from vdesign.syntax.designs import Draft


@frozen
class Findings:
    rankings: list[Ranking]
    result: Result  # the designs of all the rankings in turn, and the diagnostics


def search(
    *inputs: api.Input,
    top: int | None = None,
    progress: Progress | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    gm: bool = False,
) -> Findings:
    """The best `top` members of each open design: by default ten, or a whole frontier.

    `progress(name, tried, total)` is called many times a second; what it raises ends the search
    and reaches the caller. The other arguments are those of `vdesign.build`.
    """
    chosen = api.overrides(rulebook, with_patches, without_patches)
    return search_catalog(api.load(inputs, chosen, None, progress, api.audience_for(gm)), top)


def search_catalog(catalog: Catalog, top: int | None = None) -> Findings:
    if top is not None and not 1 <= top <= limits.FAMILY_ROWS:
        raise UsageError(f"a search lists from 1 to {limits.FAMILY_ROWS:,} designs")
    modules = [module for module in catalog.roots if catalog.rulebook(module)]
    drafts = (draft for module in modules for draft in module.file.drafts)
    rankings = list(filter(None, (ranking_of(catalog, draft, top) for draft in drafts)))
    if catalog.roots and not rankings and catalog.result([]).ok:
        hint = "open an input, as in `bore: 20 mm..40 mm`, and add a line such as `minimize cost`"
        start = Span(catalog.roots[0].file.source, 0, 0)
        catalog.report([Diagnostic("no-search", "there is nothing to search for", start, hint)])
    designs = [entry.design for ranking in rankings for entry in ranking.entries]
    result = catalog.result([*designs])
    shown = set(result.designs)
    return Findings([each for each in rankings if each.entries[0].design in shown], result)


def ranking_of(catalog: Catalog, draft: Draft, top: int | None = None) -> Ranking | None:
    """None for a plain design, and once it has been reported why there is no ranking."""
    try:
        binding = catalog.bind(draft)
        if not is_open(binding):
            catalog.design(draft)  # A mistyped search must not pass in silence.
            return None
        ranking = catalog.search(binding).ranking(top, catalog.bind)
    except DiagnosticError as error:
        catalog.report(error.diagnostics, draft.name)
        return None
    catalog.report(binding.problems, draft.name)
    return ranking
