"""The files that ship with the program."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path


def folder(name: str) -> Path:
    """Where `grammar`, `rulebooks` or `templates` is, in a normal or an editable install."""
    # importlib.resources would do the same, and add a tenth to every command's start-up.
    return Path(import_module(f"vdesign.{name}").__path__[0])


def texts(name: str, suffix: str) -> dict[str, str]:
    paths = sorted(path for path in folder(name).iterdir() if path.suffix == suffix)
    return {path.name: path.read_text(encoding="utf-8") for path in paths}
