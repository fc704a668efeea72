"""A compiler for GURPS Vehicles weapon designs.

Names are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from vdesign.base import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from vdesign.api import build
    from vdesign.api.campaign import check, diff, lock
    from vdesign.api.importing import Imported, import_designs
    from vdesign.api.printing import Export, export
    from vdesign.api.ranking import Findings, search, versus
    from vdesign.api.site import publish
    from vdesign.base.diagnostics import Diagnostic, Fix, UsageError
    from vdesign.base.source import Source
    from vdesign.campaign.diff import Diff, Difference
    from vdesign.campaign.snapshot import Change
    from vdesign.design.results import Design, Note, Result
    from vdesign.explain.working import Step, working
    from vdesign.targets.ranking import Shot, Versus

__all__ = [
    "Change",
    "Design",
    "Diagnostic",
    "Diff",
    "Difference",
    "Export",
    "Findings",
    "Fix",
    "Imported",
    "Note",
    "Result",
    "Shot",
    "Source",
    "Step",
    "UsageError",
    "Versus",
    "build",
    "check",
    "diff",
    "export",
    "import_designs",
    "lock",
    "publish",
    "search",
    "versus",
    "working",
]

_HOMES = {
    "api.site": ("publish",),
    "api": ("build",),
    "api.importing": ("Imported", "import_designs"),
    "api.printing": ("Export", "export"),
    "api.campaign": ("check", "diff", "lock"),
    "design.results": ("Design", "Note", "Result"),
    "explain.working": ("Step", "working"),
    "base.diagnostics": ("Diagnostic", "Fix", "UsageError"),
    "campaign.diff": ("Diff", "Difference"),
    "campaign.snapshot": ("Change",),
    "api.ranking": ("Findings", "search", "versus"),
    "targets.ranking": ("Shot", "Versus"),
    "base.source": ("Source",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"vdesign.{home}"), name)
    raise AttributeError(f"module 'vdesign' has no attribute {name!r}")
