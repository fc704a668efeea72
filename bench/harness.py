"""Time whole commands side by side.

A benchmark is a module of this folder with a function `run(bench: Bench) -> Iterator[Row]`:

    def run(bench):
        path = bench.write("guns.wpn", catalog("gun", bench.scaled(1000), bench.seed))
        ours, theirs = bench.measure(vdesign("build", path), baseline("build", path))
        yield faster("1,000 guns", ours, theirs, goal=2)

Commands take turns, so that a machine's changes of pace fall on all of them alike.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

import attrs

FOLDER = Path(__file__).parent

# A process starts with its parent's peak memory as its own, so a small one does the launching.
# It allows half of the machine's memory, so that a runaway command fails alone.
_STOPWATCH = """
import json, os, resource, sys, time
report, *command = sys.argv[1:]
allowed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
with open(report, "w") as file:
    json.dump([seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss], file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Failure(Exception):
    """A command did not do the work, so its time means nothing."""


@attrs.frozen
class Command:
    arguments: tuple[str, ...]
    exit: int = 0
    cold: bool = False  # starts with an empty cache
    before: Callable[[], object] | None = None  # called before each run, off the clock


def vdesign(
    *arguments: object,
    exit: int = 0,
    cold: bool = False,
    before: Callable[[], object] | None = None,
) -> Command:
    return Command((sys.executable, "-m", "vdesign", *map(str, arguments)), exit, cold, before)


def baseline(*arguments: object) -> Command:
    return Command((sys.executable, str(FOLDER / "baseline.py"), *map(str, arguments)))


@attrs.frozen
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str = attrs.field(repr=False)


@attrs.frozen
class Bench:
    """The folder in which commands run, and the settings of this run."""

    folder: Path
    seed: int
    runs: int = 5
    scale: float = 1

    def scaled(self, size: int) -> int:
        """A workload's size, which `--scale` shrinks for a trial run."""
        return max(1, round(size * self.scale))

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def measure(
        self, *commands: Command, runs: int | None = None, warm_up: bool = True
    ) -> list[Timing]:
        """Each command's median times and highest peak memory."""
        if warm_up:
            for command in commands:
                self.once(command)
        rounds = [[self.once(command) for command in commands] for _ in range(runs or self.runs)]
        return [
            Timing(
                median(each.seconds for each in timings),
                median(each.cpu_seconds for each in timings),
                max(each.megabytes for each in timings),
                timings[-1].output,
            )
            for timings in zip(*rounds, strict=True)
        ]

    def once(self, command: Command) -> Timing:
        cache = self.folder / (".cold-cache" if command.cold else ".cache")
        if command.cold and cache.exists():
            shutil.rmtree(cache)
        if command.before:
            command.before()
        report, output = self.folder / ".timing", self.folder / ".output"
        with output.open("wb") as sink:
            done = subprocess.run(
                [sys.executable, "-IS", "-c", _STOPWATCH, report, *command.arguments],
                cwd=self.folder,
                # An installed package has its bytecode, as the baseline's libraries do.
                env=os.environ | {"VDESIGN_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.PIPE,
                text=True,
            )
        printed = output.read_text(encoding="utf-8", errors="replace")
        if done.returncode != command.exit or "Traceback" in done.stderr:
            call = " ".join(command.arguments[1:])
            raise Failure(
                f"{call} ended with {done.returncode}:\n{(done.stderr or printed)[:2000]}"
            )
        seconds, cpu_seconds, peak = json.loads(report.read_text())
        return Timing(seconds, cpu_seconds, peak * _RSS_BYTES / 1e6, printed)


@attrs.frozen
class Row:
    """One line of the report. `met` is None where there is no goal."""

    work: str
    ours: Timing | None
    against: Timing | None = None
    measured: str = ""
    goal: str = ""
    met: bool | None = None


def faster(work: str, ours: Timing, against: Timing, goal: float) -> Row:
    ratio = against.seconds / ours.seconds
    return Row(work, ours, against, f"{ratio:.2f}× as fast", f"at least {goal:g}×", ratio >= goal)


def within(work: str, ours: Timing, against: Timing, goal: float) -> Row:
    ratio = ours.seconds / against.seconds
    return Row(work, ours, against, f"{ratio:.2f}× as long", f"at most {goal:g}×", ratio <= goal)


def under_seconds(work: str, ours: Timing, goal: float) -> Row:
    return Row(work, ours, None, f"{ours.seconds:.3f} s", f"under {goal:g} s", ours.seconds < goal)


def under_megabytes(work: str, ours: Timing, goal: float) -> Row:
    used = ours.megabytes
    return Row(work, ours, None, f"{used:.0f} MB", f"under {goal:g} MB", used < goal)
