"""Lock a folder."""

from __future__ import annotations

import os
from pathlib import Path

from vdesign.base.diagnostics import UsageError
from vdesign.campaign.locating import NAME
from vdesign.campaign.lockfile import lock_of, read_lock, refuse_link, write_lock
from vdesign.catalog.catalog import Catalog
from vdesign.design.results import Result


def lock(catalog: Catalog, folder: str, force: bool) -> Result:
    """Nothing is written if there is an error, in a design or in the lock that is there."""
    if os.path.isfile(folder):  # noqa: PTH113 - Path.is_file raises on some paths
        raise UsageError(f"a lock is for a whole folder: try `vdesign lock {Path(folder).parent}`")
    path = str(Path(folder, NAME))
    with catalog.reporting():
        if os.path.lexists(path):
            refuse_link(path)
            if not force:
                read_lock(path)
    result = catalog.build()
    if result.ok:
        write_lock(lock_of(path, result.designs))
    return result
