"""Time single edits in a server that stays running, against the baseline's one design."""

from __future__ import annotations

import os
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from catalogs import catalog, mixed
from harness import _RSS_BYTES, Bench, Row, Timing, baseline, vdesign, within

_EDITS_A_RUN = 10
_HOUSE = "patch dear { add weapon.ruggedness.dear: x 2 }\n"


class Client(ABC):
    """The least of a client, so that the time is the server's."""

    def __init__(self, folder: Path, *arguments: object) -> None:
        self.server = subprocess.Popen(
            vdesign(*arguments).arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"VDESIGN_CACHE": str(folder / ".cache")},
        )

    @abstractmethod
    def edit(self, word: str) -> None:
        """Type a new word, and raise Failure unless the answer shows it."""

    def quit(self) -> tuple[float, float]:
        """The server's processor time and peak memory."""
        self.server.terminate()
        _, self.server.returncode, usage = os.wait4(self.server.pid, 0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6


def edit_rows(bench: Bench, title: str, opened: Callable[[Path], Client]) -> Iterator[Row]:
    count = bench.scaled(200)
    bench.write("house.wpn", _HOUSE)
    guns, every_kind = catalog("gun", count, bench.seed), mixed(count, bench.seed)
    for work, text in (
        ("guns", guns),
        ("designs of every kind", every_kind),
        ("designs of every kind under house rules", f'import "house.wpn"\nwith dear\n{every_kind}'),
    ):
        path = bench.write("catalog.wpn", text)
        bench.once(vdesign("check", path))
        ours, theirs = _measure(bench, opened(path))
        work = f"{title}, {count} {work}, against `baseline.py build` of one"
        yield within(work, ours, theirs, goal=0.25)


def _measure(bench: Bench, client: Client) -> tuple[Timing, Timing]:
    seconds: list[float] = []
    theirs = []
    try:
        one_gun = bench.write("one.wpn", bench.once(baseline("catalog", 1, bench.seed)).output)
        for _ in range(bench.runs):
            theirs.append(bench.once(baseline("build", one_gun)))
            for _ in range(_EDITS_A_RUN):
                start = time.perf_counter()
                client.edit(f"word{len(seconds)}")
                seconds.append(time.perf_counter() - start)
    finally:
        cpu_seconds, megabytes = client.quit()
    ours = Timing(median(seconds), cpu_seconds / len(seconds), megabytes, "")
    return ours, sorted(theirs, key=lambda each: each.seconds)[len(theirs) // 2]
