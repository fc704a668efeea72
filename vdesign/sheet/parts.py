"""The designs that a document must also print."""

from __future__ import annotations

from collections.abc import Sequence

from vdesign.design.results import Design


def with_parts(designs: Sequence[Design]) -> list[Design]:
    """The designs, and then those that they name, such as a launcher's missile."""
    parts = [part for design in designs for part in design.references.values()]
    return list(dict.fromkeys([*designs, *(with_parts(parts) if parts else ())]))
