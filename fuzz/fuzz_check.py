"""Fuzz the parser and the checker, guided by coverage. Any exception is a finding.

    pip install atheris
    python fuzz/fuzz_check.py -max_total_time=600

The seeds are the files of specs/. Other arguments go to libFuzzer; a file, such as the `crash-...`
that a finding leaves, is run once.
"""

from __future__ import annotations

import os
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

SPECS = Path(__file__).parent.parent / "specs"
TOKEN = re.compile(r'"[^"\n]*"|[\w.]+|\s+|.', re.DOTALL)
STATEMENT = re.compile(r"^(?:\w[^\n]*\{\n.*?^\}|\w[^\n]*)\n", re.DOTALL | re.MULTILINE)
EXTREMES = ["0", "-1", "1e308", "9^9^9", "0.0000001", "999999999999", "none", '"{', "\x1b", "²"]

with atheris.instrument_imports(include=["vdesign"]):
    for package in ("syntax", "rules", "designs", "profiles", "searching"):
        folder = import_module(f"vdesign.{package}").__path__
        for module in pkgutil.iter_modules(folder, f"vdesign.{package}."):
            import_module(module.name)

    from vdesign import api
    from vdesign.render.diagnostics import render_diagnostics
    from vdesign.render.json import render_json
    from vdesign.render.text import render_text

FILES = [path.read_text(encoding="utf-8") for path in sorted(SPECS.rglob("*.wpn"))]
VOCABULARY = sorted({token for text in FILES for token in TOKEN.findall(text)})


def seeds() -> list[str]:
    """Each design or definition alone, which runs far quicker than a whole file."""
    found = []
    for text in FILES:
        game = re.search(r"^rulebook [\w-]+\n", text, re.MULTILINE)
        header = game[0] if game and "import" not in text else ""
        found += [header + statement for statement in STATEMENT.findall(text)]
    return found


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly change whole tokens and lines: changed bytes seldom get past the parser."""
    random = Random(seed)
    tokens = TOKEN.findall(data.decode(errors="replace"))
    if not tokens or random.random() < 0.2:
        return atheris.Mutate(data, max_size)
    place = random.randrange(len(tokens))
    line = random.choice(random.choice(FILES).splitlines())
    tokens[place] = random.choice(
        ["", random.choice(VOCABULARY), random.choice(EXTREMES), random.choice(tokens)]
        + [f"\n{line}\n"] * 4 * ("\n" in tokens[place])
    )
    return "".join(tokens).encode()[:max_size]


def check(data: bytes) -> None:
    catalog = api.load([data.decode(errors="replace")])
    catalog.max_candidates = 1000  # A larger search is slow by right, so it is only read.
    result = catalog.build()
    render_diagnostics(result.diagnostics)
    render_json(result)
    render_text(result.designs)


def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ["VDESIGN_CACHE"] = str(Path(scratch, "cache"))
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, text in enumerate(seeds()):
            (corpus / str(number)).write_text(text, encoding="utf-8")
        replay = any(not argument.startswith("-") for argument in sys.argv[1:])
        arguments = [sys.argv[0], "-timeout=60", *sys.argv[1:], *([] if replay else [str(corpus)])]
        atheris.Setup(arguments, check, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
