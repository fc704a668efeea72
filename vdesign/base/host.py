"""The one way to the user's files.

A shell hands a `Host` to the API. An editor, a server or a browser overrides its methods, to show
unsaved text or to hide files.
"""

# pathlib would cost more than reading a small file does.
# ruff: noqa: PTH100, PTH101, PTH103, PTH105, PTH108, PTH110, PTH112, PTH113, PTH114, PTH115
# ruff: noqa: PTH116, PTH118, PTH119, PTH120, PTH121, PTH123, PTH208

from __future__ import annotations

import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import NamedTuple

from charset_normalizer import from_bytes

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError, error_at
from vdesign.base.names import closest
from vdesign.base.source import Source, Span

SUFFIX = ".wpn"
LOCK = "vdesign.lock"
STDIN = "<stdin>"
PASSED_OVER = "passed-over"

Place = str | os.PathLike[str]

_DESCRIPTOR = r"(?:/dev|/proc/[0-9]+(?:/task/[0-9]+)?)/fd/([0-9]+)"
_MOST_LINKS = 40
# Such as `a.wpn.txt`, `a.wpn~` or `a.wpn(1)`; but not an editor's swap file, nor a printed sheet.
_MISNAMED = re.compile(r"\.wpn(?!#$|\.(sw.|un~|pdf|html?|md|csv|json|eqp)$)", re.IGNORECASE)
_TOOLS = (".git", ".hg", ".jj", ".svn", "site-packages")  # which keep copies of .wpn files
_APPLE_DOUBLE = b"\0\5\x16\7"


class Scan(NamedTuple):
    files: list[str]
    locks: list[str]
    problems: list[Diagnostic]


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
            raise file_error(path, "no-file", "there is no such file") from None
        except OSError as error:
            raise _unreadable(path, error) from None

    def scan(self, folder: str) -> Scan:
        """The .wpn files and locks anywhere under a folder, through links too."""
        scan = _Walk(folder).scan
        scan.files.sort(key=lambda each: each.split("/"))
        return scan

    def write(self, path: Place, data: bytes, inputs: Iterable[str] = ()) -> None:
        """Write a command's output. Refuse to replace a .wpn file, a lock or one of `inputs`."""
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
            others = (each for each in os.listdir(folder or os.curdir) if each != name)
            return closest(name, filter(is_wpn, others))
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
    """Text in UTF-8, in UTF-16 with a byte order mark, or in Windows-1252."""
    # With no text to score, the library takes the first of the encodings that fits every byte.
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=inf,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        hint = "in your editor, use Save As and choose plain text with the encoding UTF-8"
        raise file_error(path, "not-text", "this is not text", hint)
    return Source(path, str(found))


def check_size(path: str, size: int, most: int) -> None:
    if size > most:
        message = f"this file is larger than {most // 2**20} MB"
        raise file_error(path, "limit", message, "split it into several" if is_wpn(path) else None)


def file_error(path: str, code: str, message: str, hint: str | None = None) -> DiagnosticError:
    """A problem with a file as a whole."""
    return error_at(code, message, Span(Source(path, ""), 0, 0), hint)


class _Walk:
    """Finds the .wpn files under a folder, and warns of other files that may hold designs."""

    def __init__(self, top: str) -> None:
        self.scan = Scan([], [], [])
        self._top = os.path.realpath(top)
        self._seen: set[str] = set()
        # Links wait until last, so that a file is found under its own name if it can be.
        self._pending = deque([portable(top)])
        self._hidden: list[str] = []
        while self._pending:
            self._enter(self._pending.popleft())
        for folder in self._hidden:
            if self._holds_unseen_designs(folder):
                hint = f"rename it if its {SUFFIX} files belong here, and otherwise move it away"
                self._pass_over(folder, "this hidden folder is passed over", hint)

    def _enter(self, folder: str) -> None:
        if (real := os.path.realpath(folder)) in self._seen:
            return
        if self._top.startswith(os.path.join(real, "")) and real != self._top:
            self._pass_over(folder, "this link leads to a folder above, and is passed over")
            return
        self._seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            self.scan.problems.extend(_unreadable(folder, error).diagnostics)
            return
        prefix = "" if folder == os.curdir else folder.removesuffix("/") + "/"
        for entry in entries:
            self._sort(prefix + entry.name, entry.name, entry.is_symlink())

    def _sort(self, path: str, name: str, is_link: bool) -> None:
        if os.path.isdir(path):
            if name.startswith("."):
                self._hidden.append(path)
            else:
                (self._pending.append if is_link else self._pending.appendleft)(path)
        elif name == LOCK:
            self.scan.locks.append(path)
        elif is_wpn(name):
            if not _is_companion(path, name):
                self.scan.files.append(path)
        elif _MISNAMED.search(name) and not _is_backup(path):
            hint = f"if it holds designs, save it as plain text with a name that ends in {SUFFIX}"
            self._pass_over(path, "this file is passed over", hint)

    def _holds_unseen_designs(self, hidden: str) -> bool:
        for folder, folders, names in os.walk(hidden):
            if os.path.basename(folder) in _TOOLS or os.path.realpath(folder) in self._seen:
                folders.clear()
            elif any(map(is_wpn, names)):
                return True
        return False

    def _pass_over(self, path: str, message: str, hint: str | None = None) -> None:
        whole = Span(Source(path, ""), 0, 0)
        self.scan.problems.append(Diagnostic(PASSED_OVER, message, whole, hint, "warning"))


def _is_backup(path: str) -> bool:
    """Vim and Emacs keep the last version of `a.wpn` beside it, as `a.wpn~`."""
    return path.endswith("~") and is_wpn(path[:-1]) and os.path.isfile(path[:-1])


def _is_companion(path: str, name: str) -> bool:
    """Whether a file is an Emacs lock, or the metadata that macOS writes on a foreign disk."""
    if name.startswith("._") and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(4) == _APPLE_DOUBLE
    return name.startswith(".#") and not os.path.exists(path)


def _unreadable(path: str, error: OSError) -> DiagnosticError:
    return file_error(path, "unreadable", f"cannot read it: {error.strerror}")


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
