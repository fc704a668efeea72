"""All the files of a site, and the folder that holds them."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from vdesign.base.diagnostics import UsageError
from vdesign.site.runtime import STATIC, Runtime, zipped

Files = dict[str, bytes]  # by path, with `/`

WORKBENCH = "design"  # its folder in a site
_WORKBENCH_FILES = Path(__file__).parent.parent / "workbench" / "static"
_RECORD = ".vdesign-site"  # lists the files that were written
_LITTER = ".DS_Store", "Thumbs.db", "desktop.ini"  # what a file manager leaves
_POLICY = "default-src 'self'; script-src 'self' blob: 'wasm-unsafe-eval'; img-src 'self' data:"
_HEAD = f"""  <meta http-equiv="Content-Security-Policy" content="{_POLICY}">
  <link rel="stylesheet" href="styles/site.css">
  <script type="module" src="scripts/site.js"></script>
</head>
<body>
  <div id="loading" role="status"><span>Loading the compiler…</span> <progress></progress></div>"""


def site_files(pages: Files, sources: Files, enforce: str | None, runtime: Runtime) -> Files:
    at_start = runtime.at_start | {
        "campaign.zip": zipped(sources),
        "cache.zip": zipped(_compiled_rules(sources, enforce)),
    }
    large = at_start | runtime.on_demand
    paths = {name: f"runtime/{_hash(data)}/{name}" for name, data in large.items()}
    manifest = {
        "files": {name: {"path": paths[name], "size": len(data)} for name, data in large.items()},
        "at_start": list(at_start),
        "homes": runtime.homes,
        "enforce": enforce,
    }
    script = f"export default {json.dumps(manifest, sort_keys=True)};\n"
    small = pages | _workbench() | {f"{WORKBENCH}/scripts/manifest.js": script.encode()}
    offline = {
        "version": _hash(b"".join(small.values())),
        "pages": list(small),
        "runtime": list(paths.values()),
    }
    keeper = f"const SITE = {json.dumps(offline)};\n\n".encode()
    return {
        **small,
        **{paths[name]: data for name, data in large.items()},
        "service-worker.js": keeper + (STATIC / "service-worker.js").read_bytes(),
        ".nojekyll": b"",  # or GitHub Pages would read the pages as templates
    }


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


def _workbench() -> Files:
    """The workbench's own files, with a transport to a browser worker in place of HTTP."""
    files = {
        path.relative_to(_WORKBENCH_FILES).as_posix(): path.read_bytes()
        for path in sorted(_WORKBENCH_FILES.rglob("*"))
        if path.suffix in (".html", ".css", ".js", ".svg")
    }
    page = (_WORKBENCH_FILES / "index.html").read_text(encoding="utf-8")
    files["index.html"] = page.replace("</head>\n<body>", _HEAD).encode()
    for name in ("scripts/site.js", "scripts/transport.js", "scripts/worker.js", "styles/site.css"):
        files[name] = (STATIC / Path(name).name).read_bytes()
    return {f"{WORKBENCH}/{name}": data for name, data in files.items()}


def _compiled_rules(sources: Files, enforce: str | None) -> Files:
    """Cache entries, made by a process that sees only the published files and so no secret."""
    with TemporaryDirectory() as scratch:
        root, store = Path(scratch, "campaign").resolve(), Path(scratch, "cache")
        _write(root, sources)
        script = "import sys; from vdesign.workbench.worker import warm; warm(*sys.argv[1:])"
        subprocess.run(
            [sys.executable, "-P", "-c", script, root, *filter(None, [enforce])],
            env=os.environ | {"VDESIGN_CACHE": str(store), "PYTHONHASHSEED": "0"},
            check=True,
        )
        return {entry.name: entry.read_bytes() for entry in store.iterdir()}


def check_replaceable(folder: Path) -> None:
    """A folder must be new or empty, or hold nothing but an earlier site."""
    if not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    record = folder / _RECORD
    ours = record.read_bytes().decode(errors="replace").splitlines() if record.is_file() else []
    known = {_RECORD, *ours}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name not in known and path.name not in _LITTER and (path.is_symlink() or path.is_file()):
            message = f"{folder} holds {name}, which `vdesign site` did not write"
            raise UsageError(f"{message}; move it away, or name another folder")


def replace_folder(folder: Path, files: Files) -> None:
    """Write the new site beside the old and swap them, so a failure leaves the old one whole."""
    folder = folder.resolve()
    check_replaceable(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(mkdtemp(prefix=".vdesign-", dir=folder.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            _write(new, files | {_RECORD: "".join(f"{name}\n" for name in files).encode()})
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise UsageError(f"cannot write {folder}: {error.strerror}") from None


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
