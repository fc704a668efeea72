"""The one way to the user's files.

A shell hands a `Host` to the API. An editor, a server or a browser overrides what it must, to show
unsaved text or to hide files.
"""

# pathlib would cost more than reading a small file does.
# ruff: noqa: PTH100, PTH101, PTH103, PTH105, PTH108, PTH110, PTH112, PTH113, PTH114, PTH115
# ruff: noqa: PTH116, PTH118, PTH119, PTH120, PTH121, PTH123, PTH206, PTH208

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, UsageError, error_at
from vdesign.base.names import closest
from vdesign.base.source import Source, Span

SUFFIX = ".wpn"
LOCK = "vdesign.lock"
STDIN = "<stdin>"

Place = str | os.PathLike[str]

_DESCRIPTOR = r"(?:/dev|/proc/[0-9]+(?:/task/[0-9]+)?)/fd/([0-9]+)"
_MOST_LINKS = 40


class Host:
    """The file system. Reading raises `DiagnosticError`, and writing `UsageError`."""

    def identity(self, path: str) -> str:
        """The same text for every path that leads to one file."""
        return os.path.realpath(path)

    def exists(self, path: str) -> bool:
        """Whether anything has this name, even a broken link."""
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def read(self, path: str) -> Source:
        # Diagnostics quote what they read, so a link must not lead to someone's secrets.
        if self.is_link(path) and is_wpn(path) and not is_wpn(self.identity(path)):
            raise file_error(path, "unreadable", f"this links to something that is not {SUFFIX}")
        return decode(path, self.read_bytes(path))

    def read_bytes(self, path: str, most: int = limits.FILE_BYTES) -> bytes:
        try:
            status = os.stat(path)
            # A pipe or a device could block for ever.
            if not stat.S_ISREG(status.st_mode):
                raise file_error(path, "unreadable", "this is not a file")
            check_size(path, status.st_size, most)
            with open(path, "rb", buffering=0) as file:
                return file.read()
        except FileNotFoundError:
            match = self.similar_file(path)
            hint = match and f"did you mean `{os.path.join(os.path.dirname(path), match)}`?"
            raise file_error(path, "no-file", "there is no such file", hint) from None
        except OSError as error:
            raise file_error(path, "unreadable", f"cannot read it: {error.strerror}") from None

    def files_at(self, path: str) -> list[str]:
        """The path itself or, for a folder, the .wpn files anywhere under it, sorted."""
        if not self.is_folder(path):
            return [path]
        if found := sorted(_walk(path), key=lambda each: each.split(os.sep)):
            return found
        raise file_error(path, "no-file", f"this folder has no {SUFFIX} files")

    def write(self, path: Place, data: bytes, inputs: Iterable[str] = ()) -> None:
        """Write a command's output. It never replaces a .wpn file, a lock or one of `inputs`."""
        path = os.fspath(path)
        with _writing(path):
            if (stream := _descriptor(path)) is not None:
                # Opening it again by name would empty a log that the shell is appending to.
                with open(stream, "wb", closefd=False) as file:
                    file.write(data)
                return
        real = self.identity(path)
        names = [os.path.basename(each).lower() for each in (path, real)]
        if LOCK in names:
            raise UsageError(f"{path} is named as a lock is, and only `vdesign lock` writes one")
        if self.exists(real):
            if any(_is_same_file(real, each) for each in inputs):
                raise UsageError(f"{path} is one of the inputs, and will not be overwritten")
            if any(name.endswith((SUFFIX, ".lock")) for name in names):
                raise UsageError(f"{path} will not be overwritten; delete it, or use another name")
        self.rewrite(path, data)

    def rewrite(self, path: Place, data: bytes) -> None:
        """Replace any file, as `fmt` and `lock` do. A failure leaves the old one whole."""
        with _writing(path):
            if os.path.exists(path) and not os.path.isfile(path):
                with open(path, "wb") as file:  # /dev/null or a pipe
                    file.write(data)
            else:
                _replace(self.identity(os.fspath(path)), data)

    def create(self, path: Place, data: bytes) -> bool:
        """Write a new file and its folders, and return whether the name was free."""
        with _writing(path):
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        if self.exists(os.fspath(path)):
            return False
        self.rewrite(path, data)
        return True

    def similar_file(self, path: str) -> str | None:
        """The name of the file that a missing one was most likely meant for."""
        folder, name = os.path.split(path)
        with suppress(OSError):
            return closest(name, filter(is_wpn, os.listdir(folder or os.curdir)))
        return None


def is_wpn(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def relative(path: Place, start: Place = os.curdir) -> str:
    """A path from a folder, with `/` on every system. On another drive it is absolute."""
    try:
        return portable(os.path.relpath(path, start))
    except ValueError:
        return portable(os.path.abspath(path))


def portable(path: Place) -> str:
    return os.fspath(path).replace(os.sep, "/")


def decode(path: str, data: bytes) -> Source:
    try:
        return Source(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"this is not UTF-8 text (see line {line})"
        hint = "in your editor, use Save As and choose plain text with the encoding UTF-8"
        raise file_error(path, "not-text", message, hint) from None


def check_size(path: str, size: int, most: int) -> None:
    if size > most:
        message = f"this file is larger than {most // 2**20} MB"
        raise file_error(path, "limit", message, "split it into several" if is_wpn(path) else None)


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
        prefix = os.path.join(folder, "").removeprefix(f".{os.sep}")
        yield from (os.path.join(prefix, name) for name in visible)


@contextmanager
def _writing(path: Place) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def _descriptor(path: str) -> int | None:
    """The open stream that a path such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if found := re.fullmatch(_DESCRIPTOR, f"{os.path.realpath(folder)}/{name}"):
            return int(found[1])
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except OSError:
        return False


def _replace(path: str, data: bytes) -> None:
    mode = None
    with suppress(FileNotFoundError):
        open(path, "r+b").close()  # Renaming over a read-only file would succeed.
        mode = stat.S_IMODE(os.stat(path).st_mode)
    temporary = os.path.join(os.path.dirname(path), f".vdesign-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)
