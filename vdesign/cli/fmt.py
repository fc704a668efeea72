from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.base import disk
from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.source import Source
from vdesign.catalog.modules import Overrides
from vdesign.cli.common import complain, load, paths_argument
from vdesign.editing.formatter import formatted
from vdesign.render.terminal import printable


@click.command("fmt")
@paths_argument
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if a file would change.")
def command(paths: list[str], check: bool) -> None:
    """Rewrite files in the canonical layout and spelling; `-` is formatted to standard output."""
    catalog = load(paths, Overrides())
    # Mistakes in the rules and designs are for `check` to report.
    sources = set(catalog.loader.modules)
    problems = [each for each in catalog.diagnostics if _is_unread(each, sources)]
    untidy = False
    for module in catalog.roots:
        try:
            untidy |= _settle(module.file.source, formatted(catalog, module), check)
        except DiagnosticError as error:
            problems += error.diagnostics
    complain(problems)
    sys.exit(1 if problems or (check and untidy) else 0)


def _is_unread(problem: Diagnostic, sources: set[Source]) -> bool:
    return not problem.span or problem.span.source not in sources


def _settle(source: Source, text: str, check: bool) -> bool:
    """Put the text in the source's place, unless only checking. True if the two differ."""
    if source.path == disk.STDIN and not check:
        sys.stdout.write(text)
        return False
    path, data = Path(source.path), text.encode()
    try:
        # The bytes, since a byte-order mark and line ends are part of the layout.
        if source.text == text and (source.path == disk.STDIN or path.read_bytes() == data):
            return False
        if not check:
            _rewrite(path, data)
    except OSError as error:
        message = f"cannot write it: {error.strerror}"
        raise disk.file_error(source.path, "unwritable", message) from None
    print("would format" if check else "formatted", printable(source.path))
    return True


def _rewrite(path: Path, data: bytes) -> None:
    path.open("r+b").close()  # Renaming over a read-only file would succeed.
    disk.write(path, data)
