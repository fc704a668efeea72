"""A compiler for GURPS Vehicles weapon designs.

Names are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from vdesign.api import build, check, diff, lock
    from vdesign.designs.results import Design, Note, Result
    from vdesign.designs.working import Step, working
    from vdesign.diagnostics import Diagnostic, UsageError
    from vdesign.guard.differences import Diff, Difference
    from vdesign.guard.printed import Change
    from vdesign.searching.api import Findings, search
    from vdesign.source import Source

__all__ = [
    "Change",
    "Design",
    "Diagnostic",
    "Diff",
    "Difference",
    "Findings",
    "Note",
    "Result",
    "Source",
    "Step",
    "UsageError",
    "build",
    "check",
    "diff",
    "lock",
    "search",
    "working",
]

_HOMES = {
    "api": ("build", "check", "diff", "lock"),
    "designs.results": ("Design", "Note", "Result"),
    "designs.working": ("Step", "working"),
    "diagnostics": ("Diagnostic", "UsageError"),
    "guard.differences": ("Diff", "Difference"),
    "guard.printed": ("Change",),
    "searching.api": ("Findings", "search"),
    "source": ("Source",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"vdesign.{home}"), name)
    raise AttributeError(f"module 'vdesign' has no attribute {name!r}")
