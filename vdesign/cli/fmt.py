from __future__ import annotations

import sys

import click

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.host import STDIN, Host, file_error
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
            text = formatted(catalog, module)
            untidy |= _settle(catalog.loader.host, module.file.source, text, check)
        except DiagnosticError as error:
            problems += error.diagnostics
    complain(problems)
    sys.exit(1 if problems or (check and untidy) else 0)


def _is_unread(problem: Diagnostic, sources: set[Source]) -> bool:
    return not problem.span or problem.span.source not in sources


def _settle(host: Host, source: Source, text: str, check: bool) -> bool:
    """Put the text in the source's place, unless only checking. True if the two differ."""
    path, data = source.path, text.encode()
    if path == STDIN and not check:
        sys.stdout.buffer.write(data)
        return False
    # The bytes, since a byte-order mark and line ends are part of the layout.
    if source.text == text and (path == STDIN or host.read_bytes(path) == data):
        return False
    if not check:
        try:
            host.rewrite(path, data)
        except UsageError as error:
            raise file_error(path, "unwritable", str(error)) from None
    print("would format" if check else "formatted", printable(path))
    return True
