"""What the commands share: their inputs, their choice of rules, and how they report."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from vdesign import api
from vdesign.base import disk
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Overrides
from vdesign.cli.progress import SearchBar

paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True)


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --rulebook, --with and --without, which reach the command as `overrides`."""

    @click.option("--rulebook", metavar="NAME", help="Use this rulebook, whatever the files say.")
    @click.option("--with", "on", metavar="PATCH", multiple=True, help="Switch a patch on.")
    @click.option("--without", "off", metavar="PATCH", multiple=True, help="Switch a patch off.")
    @wraps(command)
    def with_overrides(rulebook: str | None, on: list[str], off: list[str], **others: Any) -> None:
        command(overrides=api.overrides(rulebook, _split(on), _split(off)), **others)

    return with_overrides


def _split(lists: Iterable[str]) -> list[str]:
    return [name.strip() for each in lists for name in each.split(",") if name.strip()]


def load(paths: Iterable[str], overrides: Overrides) -> Catalog:
    """The catalog of some files and folders; `-` is standard input."""
    inputs: list[api.Input] = []
    unread: list[Diagnostic] = []
    for path in dict.fromkeys(paths):
        try:
            inputs.append(disk.read_stdin() if path == "-" else Path(path))
        except DiagnosticError as error:
            unread += error.diagnostics
    catalog = api.load(inputs, overrides)
    catalog.progress = SearchBar()
    catalog.report(unread)
    return catalog


def complain(diagnostics: Sequence[Diagnostic]) -> None:
    """Print diagnostics on standard error."""
    if diagnostics:
        from vdesign.render.diagnostics import render_diagnostics
        from vdesign.render.terminal import wants_color

        sys.stderr.write(render_diagnostics(diagnostics, wants_color(sys.stderr)))


def save(path: Path, data: bytes, inputs: Iterable[str]) -> None:
    """Write an output file, unless it is one of the inputs."""
    if disk.Disk().identity(str(path)) in map(disk.Disk().identity, inputs):
        raise UsageError(f"{path} is one of the inputs, and will not be overwritten")
    try:
        disk.write(path, data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
