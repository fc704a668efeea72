"""Where the compiler meets the file system."""

# pathlib would cost more than reading a small file does.
# ruff: noqa: PTH112, PTH114, PTH116, PTH118, PTH123, PTH206

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.names import closest
from vdesign.base.source import Source, Span

SUFFIX = ".wpn"
STDIN = "<stdin>"


class Disk:
    """Reads sources. An editor or a server overrides `read` to show or hide some."""

    def identity(self, path: str) -> str:
        """The same text for every path that leads to one file."""
        return os.path.realpath(path)

    def read(self, path: str) -> Source:
        # Diagnostics quote what they read, so a link must not lead to someone's secrets.
        if os.path.islink(path) and is_wpn(path) and not is_wpn(self.identity(path)):
            raise file_error(path, "unreadable", f"this links to something that is not {SUFFIX}")
        return read_file(path, limits.FILE_BYTES)


def read_file(path: str, most_bytes: int) -> Source:
    try:
        status = os.stat(path)
        # A pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise file_error(path, "unreadable", "this is not a file")
        _check_size(path, status.st_size, most_bytes)
        with open(path, "rb", buffering=0) as file:
            return _decode(path, file.read())
    except FileNotFoundError:
        match = similar_file(path)
        hint = match and f"did you mean `{Path(path).with_name(match)}`?"
        raise file_error(path, "no-file", "there is no such file", hint) from None
    except OSError as error:
        raise file_error(path, "unreadable", f"cannot read it: {error.strerror}") from None


def read_stdin() -> Source:
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    _check_size(STDIN, len(data), limits.FILE_BYTES)
    return _decode(STDIN, data)


def is_wpn(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def files_at(path: str) -> list[str]:
    """The path itself or, for a folder, the .wpn files anywhere under it, sorted."""
    if not os.path.isdir(path):
        return [path]
    if found := sorted(_walk(path), key=lambda each: each.split(os.sep)):
        return found
    raise file_error(path, "no-file", f"this folder has no {SUFFIX} files")


def folders(paths: Iterable[str]) -> list[str]:
    return list(filter(os.path.isdir, paths))


def write(path: Path, data: bytes) -> None:
    """Replace a file all at once, so that a failure leaves the old one whole."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # /dev/null or a pipe
        return
    path = path.resolve()
    temporary = path.with_name(f".vdesign-{os.getpid()}.tmp")
    try:
        temporary.write_bytes(data)
        if path.exists():
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def file_error(path: str, code: str, message: str, hint: str | None = None) -> DiagnosticError:
    """A problem with a file as a whole."""
    return error_at(code, message, Span(Source(path, ""), 0, 0), hint)


def _walk(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise file_error(error.filename, "unreadable", f"cannot read it: {error.strerror}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        # Hidden entries are tools' own: .git, .venv, an editor's lock, macOS's ._ companions.
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = (name for name in names if is_wpn(name) and not name.startswith("."))
        prefix = "" if Path(folder) == Path() else str(Path(folder))
        yield from (os.path.join(prefix, name) for name in visible)


def _check_size(path: str, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        message = f"this file is larger than {most_bytes // 2**20} MB"
        raise file_error(path, "limit", message, "split it into several")


def _decode(path: str, data: bytes) -> Source:
    try:
        return Source(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"this is not UTF-8 text (see line {line})"
        hint = "in your editor, use Save As and choose plain text with the encoding UTF-8"
        raise file_error(path, "not-text", message, hint) from None


def similar_file(path: str) -> str | None:
    """The name of the file that a missing one was most likely meant for."""
    return closest(Path(path).name, (each.name for each in Path(path).parent.glob(f"*{SUFFIX}")))
