"""Turn tables and lines of prose into designs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import PurePath

from attrs import evolve

from vdesign.api import TEXT
from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, Problems, UsageError, error_at
from vdesign.base.host import Host, check_size, is_wpn, portable, relative
from vdesign.catalog.catalog import Progress
from vdesign.catalog.modules import Loader, Overrides
from vdesign.importing.importer import Imported as Imported
from vdesign.importing.importer import Importer
from vdesign.importing.records import RULES

# Text, a file, or the name and the contents of one.
Document = str | os.PathLike[str] | tuple[str, bytes]

_LEND_RULES = "add the .wpn file that defines these rules to the sources, or use --rulebook"


def import_designs(
    *documents: Document,
    kind: str | None = None,
    tl: int | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    saved_as: str | os.PathLike[str] = "imported.wpn",
    host: Host | None = None,
    progress: Progress | None = None,
) -> Imported:
    """The text of a .wpn file with a design for each row or line of some documents.

    A path to a .wpn file is imported by that text, for its house rules and its missiles, from the
    folder of `saved_as`. Nothing is written. Mistakes in the documents come back as diagnostics.
    """
    host, path, problems = host or Host(), portable(saved_as), Problems()
    choice = Overrides(rulebook).switched(with_patches, without_patches)
    house = [d for d in documents if isinstance(d, os.PathLike) and is_wpn(os.fspath(d))]
    if len(house) == len(documents):
        raise UsageError("give a table or some text to import; a .wpn file only lends its rules")
    imports, contents = [relative(each, PurePath(path).parent) for each in house], []
    for document in (each for each in documents if each not in house):
        with problems:
            contents.append(_contents(document, host))
    try:
        importer = Importer(Loader(host, choice), choice, path, imports)
        records, unread = importer.read(contents)
        # An export names its rules, under which its headings may mean other things.
        stated = next((each.get(RULES) for each in records if each.is_export), None)
        if stated and not any(choice):
            choice = Overrides.read(stated.text)
            try:
                importer = Importer(Loader(host, choice), choice, path, imports)
            except UsageError as error:
                raise error_at("unknown-rulebook", str(error), stated.span, _LEND_RULES) from None
            records, unread = importer.read(contents)
    except DiagnosticError as error:
        return Imported("", [], [*problems, *error.diagnostics])
    imported = importer.run(records, kind, tl, progress)
    return evolve(imported, diagnostics=[*problems, *unread, *imported.diagnostics])


def _contents(document: Document, host: Host) -> tuple[str, bytes]:
    if isinstance(document, os.PathLike):
        return portable(document), host.read_bytes(os.fspath(document), limits.IMPORT_BYTES)
    name, data = (
        (TEXT, document.encode(errors="replace")) if isinstance(document, str) else document
    )
    check_size(name, len(data), limits.IMPORT_BYTES)
    return name, data
