"""The Python that a site runs in the browser: Pyodide, NumPy, this compiler and its libraries.

Pyodide and NumPy are fetched at pinned versions. The libraries are copied from this installation,
so that the browser runs the same code as the command. A browser would compile all that source at
every visit, so Pyodide compiles it once, here, under Node. Each step is kept in the user's cache.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from importlib import metadata
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from vdesign.base import cache, resources
from vdesign.base.diagnostics import UsageError

PYODIDE, NUMPY = "314.0.8", "2.6.0"
STATIC = Path(__file__).parent / "static"

_PLATFORM = "--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"
_AT_START = "attrs cattrs charset-normalizer jinja2 lark markupsafe typing-extensions"
_ON_DEMAND = "flexcache flexparser markdown-it-py mdurl pint platformdirs"
_NOT_FOR_BROWSERS = {"__pycache__", "cli", "lsp", "precompiled", "site", "pdf", "static"}
_NATIVE = ".pyc", ".pyi", ".so", ".pyd", ".c", ".exe"
_INSTALL_NODE = "install Node.js 18 or later, which includes npm"


class Runtime(NamedTuple):
    at_start: dict[str, bytes]  # by file name
    on_demand: dict[str, bytes]
    homes: dict[str, str]  # for each module that is loaded on demand, its file


def runtime(announce: Callable[[str], None]) -> Runtime:
    """`announce` is told of each slow step."""

    def kept(step: str, make: Callable[[Path], None], *ingredients: str) -> Path:
        folder = cache.folder() / "site" / cache.digest(PYODIDE, step, *ingredients)
        if not folder.exists():
            announce(step)
            _fill(folder, make)
        return folder

    pyodide = kept("Fetching Pyodide", _fetch_pyodide) / "node_modules" / "pyodide"
    (numpy,) = kept("Fetching NumPy", _fetch_numpy, NUMPY).glob("*.whl")

    def compiled(what: str, **archives: bytes) -> dict[str, bytes]:
        def make(folder: Path) -> None:
            for name, data in archives.items():
                (folder / f"{name}.zip").write_bytes(data)
            command = _program("node"), STATIC / "bytecode.mjs", pyodide, folder
            _run(command, f"compile {what} for browsers", _INSTALL_NODE)

        sources = (*archives.values(), (STATIC / "bytecode.mjs").read_bytes())
        folder = kept(f"Compiling {what}", make, *(sha256(each).hexdigest() for each in sources))
        return {f"{name}.zip": (folder / f"{name}.zip").read_bytes() for name in archives}

    extras = dict(_libraries(_ON_DEMAND))
    files = {
        # Many hosts give a script its type only if its name ends in .js.
        "pyodide.js": (pyodide / "pyodide.mjs").read_bytes(),
        "pyodide.asm.js": (pyodide / "pyodide.asm.mjs").read_bytes(),
        **{n: (pyodide / n).read_bytes() for n in ("pyodide.asm.wasm", "pyodide-lock.json")},
        **compiled("Python", python_stdlib=(pyodide / "python_stdlib.zip").read_bytes()),
        **compiled("libraries", libraries=zipped(_libraries(_AT_START)), extras=zipped(extras)),
        **compiled("vdesign", vdesign=zipped(_compiler())),
    }
    homes = {name.split("/")[0]: "extras.zip" for name in extras if name.endswith("__init__.py")}
    on_demand = {"extras.zip": files.pop("extras.zip"), "numpy.zip": numpy.read_bytes()}
    return Runtime(files, on_demand, homes | {"numpy": "numpy.zip"})


def zipped(files: Mapping[str, bytes] | Iterable[tuple[str, bytes]]) -> bytes:
    """A zip archive. The same files always give the same bytes."""
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, content in sorted(dict(files).items()):
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return data.getvalue()


def _fill(folder: Path, make: Callable[[Path], None]) -> None:
    """Make a folder in the cache, which appears whole or not at all."""
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (work := Path(scratch, "work")).mkdir()
            make(work)
            work.rename(folder)
    except OSError as error:
        if not folder.exists():  # Another run may have got there first.
            message = f"cannot write to the cache {folder.parent}: {error.strerror}"
            raise UsageError(f"{message}; set VDESIGN_CACHE to another folder") from None


def _fetch_pyodide(folder: Path) -> None:
    (folder / "package.json").write_text("{}", encoding="utf-8")
    quietly = "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1"
    command = _program("npm"), "install", "--prefix", folder, *quietly, f"pyodide@{PYODIDE}"
    _run(command, f"fetch Pyodide {PYODIDE}", "connect to the internet, and check that npm works")


def _fetch_numpy(folder: Path) -> None:
    pip = sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"
    advice = "connect to the internet, and install pip with `python -m ensurepip`"
    _run((*pip, *_PLATFORM, "--dest", folder, f"numpy=={NUMPY}"), f"fetch NumPy {NUMPY}", advice)


def _program(name: str) -> str:
    # Windows looks in the current folder first, and a catalog's programs must never run.
    if (path := shutil.which(name)) and Path(path).is_absolute():
        return path
    raise UsageError(f"a site needs `{name}` to get Python for browsers; {_INSTALL_NODE}")


def _run(command: Iterable[object], purpose: str, advice: str) -> None:
    done = subprocess.run(
        list(map(str, command)),
        cwd=cache.folder(),  # not the catalog, whose .npmrc could name any registry
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-4:])
        raise UsageError(f"cannot {purpose}; {advice}\n{said}")


def _libraries(names: str) -> Iterator[tuple[str, bytes]]:
    """The Python source, data and licenses of some installed libraries."""
    for name in names.split():
        for file in metadata.files(name) or ():
            is_metadata = file.parts[0].endswith(".dist-info")
            is_notice = file.name == "METADATA" or "licen" in str(file).lower()
            is_wanted = is_notice if is_metadata else file.suffix not in _NATIVE
            if is_wanted and not {"..", "testsuite"}.intersection(file.parts):
                yield file.as_posix(), file.read_binary()


def _compiler() -> Iterator[tuple[str, bytes]]:
    data = {f"vdesign/{n}": resources.folder(n) for n in ("grammar", "rulebooks", "templates")}
    for name, folder in {"vdesign": Path(__file__).parent.parent, **data}.items():
        for path in folder.rglob("*"):
            place = path.relative_to(folder)
            if path.is_file() and _NOT_FOR_BROWSERS.isdisjoint(place.parts):
                yield f"{name}/{place.as_posix()}", path.read_bytes()
