"""A compiler for GURPS Vehicles weapon designs.

Names are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from vdesign.api import build
    from vdesign.designs.results import Design, Note, Result
    from vdesign.designs.working import Step, working
    from vdesign.diagnostics import Diagnostic, UsageError
    from vdesign.source import Source

__all__ = [
    "Design",
    "Diagnostic",
    "Note",
    "Result",
    "Source",
    "Step",
    "UsageError",
    "build",
    "working",
]

_HOMES = {
    "Design": "designs.results",
    "Diagnostic": "diagnostics",
    "Note": "designs.results",
    "Result": "designs.results",
    "Source": "source",
    "Step": "designs.working",
    "UsageError": "diagnostics",
    "build": "api",
    "working": "designs.working",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'vdesign' has no attribute {name!r}")
    return getattr(import_module(f"vdesign.{_HOMES[name]}"), name)
