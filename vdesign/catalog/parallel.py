"""Build and print a large catalog on two cores.

A forked copy of this process takes the second half of the designs, and sends back only their text.
If it meets any problem it sends nothing, and that half is done here after all, so diagnostics
come out exactly as they do on one core.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from vdesign.base.parallel import forked
from vdesign.catalog.catalog import Catalog
from vdesign.design.results import Design

_WORTHWHILE = 1_000  # designs


def printed_in_halves(catalog: Catalog, render: Callable[[Sequence[Design]], str]) -> str:
    """The text of all the designs. That of two lists of them must be that of each, joined."""
    drafts = catalog.drafts()
    if len(drafts) < _WORTHWHILE:
        return render(catalog.all_designs(drafts))
    middle = len(drafts) // 2

    def second_half_if_sound() -> str:
        catalog.progress, known = None, len(catalog.diagnostics)
        designs = catalog.all_designs(drafts[middle:])
        return render(designs) if len(catalog.diagnostics) == known else ""

    with forked(second_half_if_sound) as answer:
        first = render(catalog.all_designs(drafts[:middle]))
        second = answer()
    return first + (second or render(catalog.all_designs(drafts[middle:])))
