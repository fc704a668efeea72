"""The operations that the command, the language server and the workbench are shells over.

This module loads and builds, which every operation starts with. Each further group of operations
is a module of this package, imported only when it is used.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import PurePath
from typing import TypedDict, Unpack

from vdesign.base.host import Host
from vdesign.base.source import Source
from vdesign.catalog.catalog import Audience, Catalog
from vdesign.catalog.catalog import Progress as Progress
from vdesign.catalog.modules import Loader, Module, Overrides, oversights
from vdesign.design.results import Result as Result

# A `str` is the text of a file. A file or folder is a `Path`.
Input = str | os.PathLike[str] | Source

TEXT = "<text>"


class Setup(TypedDict, total=False):
    """The keyword arguments that most operations share, and pass on to `load`."""

    rulebook: str | None
    with_patches: Iterable[str]
    without_patches: Iterable[str]
    host: Host | None
    progress: Progress | None


def build(*inputs: Input, gm: bool = False, **setup: Unpack[Setup]) -> Result:
    """Compile designs. Mistakes in them come back as diagnostics, and are never raised.

    `rulebook`, `with_patches` and `without_patches` override the files' own choice of rules; an
    unknown name raises `UsageError`. Without `gm`, the result has no `gm_only` designs and no
    `gm_notes`.
    """
    return load(inputs, audience=audience_for(gm), **setup).build()


def load(
    inputs: Iterable[Input],
    *,
    audience: Audience = "players",
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    host: Host | None = None,
    progress: Progress | None = None,
) -> Catalog:
    """Parse some inputs and their imports, ready to build."""
    loader = Loader(host or Host(), Overrides(rulebook).switched(with_patches, without_patches))
    roots: list[Module] = []
    for each in inputs:
        if isinstance(each, str | Source):
            roots.append(loader.add(Source(TEXT, each) if isinstance(each, str) else each))
        else:
            roots += loader.open_all(str(PurePath(each)))
    roots = list(dict.fromkeys(roots))
    loader.diagnostics += oversights(roots)
    return Catalog(loader, roots, progress, audience=audience)


def audience_for(gm: bool) -> Audience:
    return "gm" if gm else "players"
