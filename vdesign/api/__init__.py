"""The operations that the command, the language server and the workbench are shells over.

This module loads and builds, which every operation starts with. Each further group of operations
is a module of this package, imported only by those who use it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import PurePath

from vdesign.base.host import Host
from vdesign.base.source import Source
from vdesign.catalog.catalog import Audience, Progress
from vdesign.catalog.catalog import Catalog as Catalog
from vdesign.catalog.modules import Loader, Module, oversights
from vdesign.catalog.modules import Overrides as Overrides
from vdesign.design.results import Result as Result
from vdesign.syntax.files import Switch

# A `str` is the text of a file. A file or folder is a `Path`.
Input = str | os.PathLike[str] | Source

TEXT = "<text>"


def build(
    *inputs: Input,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    gm: bool = False,
) -> Result:
    """Compile designs. Mistakes in them come back as diagnostics, and are never raised.

    The rulebook and patches named here override the files' own choice; an unknown one raises
    `UsageError`. Without `gm`, the result has no `gm_only` designs and no `gm_notes`.
    """
    chosen = overrides(rulebook, with_patches, without_patches)
    return load(inputs, chosen, audience=audience_for(gm)).build()


def audience_for(gm: bool) -> Audience:
    return "gm" if gm else "players"


def overrides(
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
) -> Overrides:
    on = [Switch(patch, True) for patch in with_patches]
    return Overrides(rulebook, (*on, *(Switch(patch, False) for patch in without_patches)))


def load(
    inputs: Iterable[Input],
    chosen: Overrides,
    host: Host | None = None,
    progress: Progress | None = None,
    audience: Audience = "players",
) -> Catalog:
    """Parse some inputs and their imports, ready to build."""
    loader = Loader(host or Host(), chosen)
    roots: list[Module] = []
    for each in inputs:
        if isinstance(each, str | Source):
            roots.append(loader.add(Source(TEXT, each) if isinstance(each, str) else each))
        else:
            roots += loader.open_all(str(PurePath(each)))
    roots = list(dict.fromkeys(roots))
    loader.diagnostics += oversights(roots)
    return Catalog(loader, roots, progress, audience=audience)
