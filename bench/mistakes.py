"""`check` on catalogs full of errors, or of imports: ten times the input, ten times the time."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from harness import Bench, Failure, Row, vdesign, within

GUN = "{ tl: 7; bore: 9 mm; technology: rifled; action: breechloader }"

# For a size, the text of each file by name.
Files = Callable[[int], dict[str, str]]


def _lines(line: str) -> Files:
    return lambda size: {"all": "".join(line.format(n=n, m=n - 1) + "\n" for n in range(size))}


def _files(text: str) -> Files:
    return lambda size: {f"file{n}": text.format(n=n) for n in range(size)}


def _through_an_index(model: str) -> Files:
    def files(size: int) -> dict[str, str]:
        models = {f"model{n}": f'gun "Model {n}" {GUN}' for n in range(size)}
        index = "".join(f'import "{name}.wpn"\n' for name in models)
        users = _files(f'import "index.wpn"\ngun "Copy" like "{model}" {{{{}}}}')(size)
        return {**models, "index": index, **users}

    return files


# What is wrong, the smaller size, the files, and the least errors that a size must give.
WORKLOADS: list[tuple[str, int, Files, Callable[[int], int]]] = [
    ("designs with a wrong unit", 1000, _lines('gun "G{n}" {{ tl: 7; bore: {n} kg }}'), int),
    ("designs with a misspelled input", 1000, _lines('gun "G{n}" {{ boar{n}: 9 mm }}'), int),
    ("designs of one name", 1000, _lines('gun "G" {{ tl: {n} }}'), int),
    ("designs like a missing one", 300, _lines('gun "G{n}" like "Gone {n}" {{}}'), int),
    ("designs in a `like` chain with no root", 300, _lines('gun "G{n}" like "G{m}" {{}}'), bool),
    ("files with a missing import", 100, _files('import "gone{n}.wpn"\n'), int),
    ("files with a syntax error", 100, _files('gun "G{n}" }}'), int),
    ("files that import one index of as many", 200, _through_an_index("Model {n}"), lambda _: 0),
    ("files that miss a design in that index", 200, _through_an_index("Gone {n}"), int),
]


def run(bench: Bench) -> Iterator[Row]:
    for number, (what, size, files, errors) in enumerate(WORKLOADS):
        sizes = 10 * bench.scaled(size), bench.scaled(size)
        for count in sizes:
            for name, text in files(count).items():
                bench.write(f"{number}-{count}/{name}.wpn", text)
        status = min(1, errors(size))
        timings = bench.measure(*(vdesign("check", f"{number}-{n}", exit=status) for n in sizes))
        for count, timing in zip(sizes, timings, strict=True):
            if timing.output.count("error: ") < errors(count):
                raise Failure(f"check did not report all of {count:,} {what}")
        yield within(f"check {sizes[0]:,} {what}, against {sizes[1]:,}", *timings, goal=11)
