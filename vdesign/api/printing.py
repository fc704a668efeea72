"""Print designs, or any other report, in one of the registry's formats."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from vdesign.api import Input, Overrides, load, overrides
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import did_you_mean, title_key
from vdesign.catalog.catalog import Catalog
from vdesign.design.results import Design, Result
from vdesign.render.formats import PLAIN, Options, check_options, render
from vdesign.syntax.files import Switch

FOURTH_EDITION = "fourth-edition"  # the patch that converts


class Export(NamedTuple):
    data: bytes
    result: Result  # the designs that were printed, and every problem met


def export(
    *inputs: Input,
    format: str = "text",
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
    edition: int | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    **options: Any,
) -> Export:
    """Build designs and print the legal ones, as `vdesign build` does.

    `options` are those of the command, such as `layout="cards"` and `metric=True`. One that does
    nothing for the format raises `UsageError`.
    """
    chosen = options_for(format, options)
    rules = rules_for(format, edition, overrides(rulebook, with_patches, without_patches))
    return export_catalog(load(inputs, rules), format, chosen, only, tags)


def options_for(format_: str, chosen: Mapping[str, Any], defaults: Options = PLAIN) -> Options:
    given = {name: choice for name, choice in chosen.items() if choice}
    check_options("build", format_, given)
    return defaults._replace(**given)


def rules_for(format_: str, edition: int | None, rules: Overrides) -> Overrides:
    """Add the conversion to the 4th edition, if it is asked for or the format needs it."""
    if format_ == "gcs" and edition == 3:
        raise UsageError("GCS is for the 4th edition only, so leave out --edition")
    if format_ != "gcs" and edition != 4:
        return rules
    return rules._replace(switches=(*rules.switches, Switch(FOURTH_EDITION, True)))


def export_catalog(
    catalog: Catalog,
    format_: str,
    options: Options = PLAIN,
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> Export:
    """The catalog must have been loaded with the `rules_for` this format."""
    return export_result(select(catalog.build(), only, tags), format_, options)


def export_result(result: Result, format_: str, options: Options = PLAIN) -> Export:
    try:
        data, problems = render("build", format_, result, options)
    except DiagnosticError as error:
        data, problems = b"", error.diagnostics
    return Export(data, evolve(result, diagnostics=[*result.diagnostics, *problems]))


def report(name: str, format_: str, subject: object, options: Options = PLAIN) -> bytes:
    """Print the outcome of another command. `render.formats.WRITERS` has the names."""
    return render(name, format_, subject, options).data


def select(result: Result, names: Sequence[str], tags: Sequence[str]) -> Result:
    """Keep each design that has any of the names or any of the tags."""
    if not (names or tags):
        return result
    chosen = _having(result, names, _names, "is named") | _having(
        result, tags, lambda design: design.tags, "has the tag"
    )
    return evolve(result, designs=[design for design in result.designs if design in chosen])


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
