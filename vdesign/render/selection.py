"""The designs that `--only` and `--tag` choose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from attrs import evolve

from vdesign.base.diagnostics import UsageError
from vdesign.base.names import did_you_mean, title_key
from vdesign.design.results import Design, Result


def select(result: Result, names: Sequence[str], tags: Sequence[str]) -> Result:
    """Keep each design that has any of the names or any of the tags."""
    if not (names or tags):
        return result
    chosen = _having(result, names, _names, "is named") | _having(
        result, tags, lambda design: design.tags, "has the tag"
    )
    return evolve(result, designs=[design for design in result.designs if design in chosen])


def with_parts(designs: Sequence[Design]) -> list[Design]:
    """The designs, and then those that they name, such as a launcher's missile."""
    parts = [part for design in designs for part in design.references.values()]
    return list(dict.fromkeys([*designs, *(with_parts(parts) if parts else ())]))


def _names(design: Design) -> list[str]:
    return [design.name, design.membership.family.name] if design.membership else [design.name]


def _having(
    result: Result, wanted: Sequence[str], words: Callable[[Design], Iterable[str]], verb: str
) -> set[Design]:
    owners: dict[str, list[Design]] = {title_key(word): [] for word in wanted}
    for design in result.designs if wanted else ():
        for word in words(design):
            owners.get(title_key(word), []).append(design)
    for word in wanted:
        # After an error the design may well exist, and the error is the thing to report.
        if result.ok and not owners[title_key(word)]:
            hint = did_you_mean(word, (each for design in result.designs for each in words(design)))
            raise UsageError(f'no design {verb} "{word}"' + (f"; {hint}" if hint else ""))
    return {design for designs in owners.values() for design in designs}
