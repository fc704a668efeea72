"""What an editor's session remembers from one keystroke to the next."""

import gc
import sys

import pytest
from support import gun

from vdesign.api.editing import Session
from vdesign.design import binding


@pytest.mark.slow
def test_memory_stops_rising_however_long_the_typing_goes_on(monkeypatch):
    monkeypatch.setattr(binding, "_MOST_LINES", 100)
    session = Session()

    def blocks_after(edits):
        for edit in edits:
            designs = (gun(f"description: {edit} {n}").replace("Test", str(n)) for n in range(20))
            session.edit("untitled:a", "".join(designs))
            assert len(session.get("untitled:a").catalog.build().designs) == 20
        gc.collect()
        return sys.getallocatedblocks()

    early, late = blocks_after(range(20)), blocks_after(range(20, 220))

    assert late - early < 2000  # To remember all 4,000 new lines takes three blocks for each.
