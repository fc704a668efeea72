"""What `diff` finds."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from vdesign.base.diagnostics import Diagnostic
from vdesign.campaign.printed import Change

Status = Literal[
    "changed", "became legal", "became illegal", "illegal either way", "added", "removed"
]

EDITED = "(design edited)"  # a cause that is not a patch


@frozen
class Difference:
    """How one design, or one member of a family, differs."""

    name: str
    file: str
    status: Status
    changes: tuple[Change, ...] = ()
    reasons: tuple[str, ...] = ()  # why it is illegal, on the side where it is
    causes: tuple[str, ...] = ()  # the patches that made it legal or illegal


@frozen
class Diff:
    before: str
    after: str
    designs: list[Difference]
    unchanged: int
    diagnostics: list[Diagnostic]  # mistakes that the comparison does not account for

    @property
    def ok(self) -> bool:
        return not self.diagnostics

    @property
    def differs(self) -> bool:
        return any(design.status != "illegal either way" for design in self.designs)
