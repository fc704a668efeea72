"""Print designs, or any other report, in one of the registry's formats."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from vdesign.api import Input, Progress, build
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.host import Host
from vdesign.base.names import did_you_mean, title_key
from vdesign.design.results import Design, Result
from vdesign.render.formats import PLAIN, Options, check_options, render

FOURTH_EDITION = "fourth-edition"  # the patch that converts


class Export(NamedTuple):
    data: bytes
    result: Result  # the designs that were printed, and every problem met


def export(
    *inputs: Input,
    format: str = "text",
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
    without_tags: Sequence[str] = (),
    gm: bool = False,
    edition: int | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    host: Host | None = None,
    progress: Progress | None = None,
    defaults: Options = PLAIN,
    **options: Any,
) -> Export:
    """Build designs and print the legal ones, as `vdesign build` does.

    `options` are those of the command, such as `layout="cards"` and `metric=True`. One that does
    nothing for the format raises `UsageError`, unless it is among the `defaults`.
    """
    given = {name: choice for name, choice in options.items() if choice}
    check_options("build", format, given)
    if format == "gcs" and edition == 3:
        raise UsageError("GCS is for the 4th edition only, so leave out --edition")
    if format == "gcs" or edition == 4:
        with_patches = [*with_patches, FOURTH_EDITION]
    built = build(
        *inputs,
        gm=gm,
        rulebook=rulebook,
        with_patches=with_patches,
        without_patches=without_patches,
        host=host,
        progress=progress,
    )
    result = select(built, only, tags, without_tags)
    try:
        data, problems = render("build", format, result, defaults._replace(**given))
    except DiagnosticError as error:
        data, problems = b"", error.diagnostics
    return Export(data, evolve(result, diagnostics=[*result.diagnostics, *problems]))


def report(name: str, format_: str, subject: object, options: Options = PLAIN) -> bytes:
    """Print the outcome of another command. `render.formats.WRITERS` has the names."""
    return render(name, format_, subject, options).data


def select(
    result: Result, names: Sequence[str], tags: Sequence[str], without_tags: Sequence[str] = ()
) -> Result:
    """Keep each design that has any of the names or tags, unless it has one of `without_tags`."""
    designs = result.designs
    if names or tags:
        chosen = _having(result, names, _names, "is named")
        chosen |= _having(result, tags, lambda design: design.tags, "has the tag")
        designs = [design for design in designs if design in chosen]
    # A mistyped tag is refused, as it would print what it was meant to hide.
    unwanted = _having(result, without_tags, _all_tags, "has the tag", result.withheld_tags)
    return evolve(result, designs=[design for design in designs if design not in unwanted])


def _all_tags(design: Design) -> list[str]:
    """A sheet prints the designs that it names, so their tags count too."""
    parts = (*design.references.values(), *design.entries)
    return [*design.tags, *(tag for part in parts for tag in _all_tags(part))]


def _names(design: Design) -> list[str]:
    return [design.name, design.membership.family.name] if design.membership else [design.name]


def _having(
    result: Result,
    wanted: Sequence[str],
    words: Callable[[Design], Iterable[str]],
    verb: str,
    also_known: Iterable[str] = (),
) -> set[Design]:
    """The designs that have any of the `wanted` among their `words`. An unknown one is refused."""
    owners: dict[str, list[Design]] = {title_key(word): [] for word in wanted}
    for design in result.designs if wanted else ():
        for word in words(design):
            owners.get(title_key(word), []).append(design)
    for word in wanted:
        is_known = owners[title_key(word)] or title_key(word) in map(title_key, also_known)
        if result.ok and not is_known:  # After an error, the design may well exist.
            hint = did_you_mean(word, (each for design in result.designs for each in words(design)))
            advice = "".join(f"; {each}" for each in (hint, result.withheld_note) if each)
            raise UsageError(f'no design {verb} "{word}"{advice}')
    return {design for designs in owners.values() for design in designs}
