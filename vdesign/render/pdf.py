"""Documents as PDF, typeset by Typst. Designs reach it as JSON, so none is ever read as markup."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from shutil import copyfile, copytree
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

import typst

from vdesign.base import resources
from vdesign.design.results import Design
from vdesign.render.batches import batches_of, blank
from vdesign.render.data import Data, Flattener
from vdesign.render.formats import Options

if TYPE_CHECKING:
    from pypdf import PdfReader

# JSON's escapes for characters beyond Latin, Greek, Cyrillic, punctuation and common symbols.
_UNCOVERED = re.compile(r"\\u(?!0[0-4]|1[ef]|2[0-25])")
_REMEMBERED = 10  # Typst caches a document's layout for this many later documents.


class ContentsLine(NamedTuple):
    level: int
    title: str
    page: int


def render_pdf(designs: Sequence[Design], options: Options) -> bytes:
    flattener = Flattener(embeds=False, letters=True)
    whole = flattener.handout(designs, options)
    batches = batches_of(whole)
    watched = _watched(batches, options)
    # Typst reads only under one folder, so the templates and the pictures are put together.
    with TemporaryDirectory() as folder:
        root = Path(folder, "pdf")
        copytree(resources.folder("templates") / "pdf", root, copy_function=copyfile)
        for picture, name in flattener.pictures.items():
            (root / name).write_bytes(picture.data)
        if len(batches) > 1:
            return _joined(root, watched, blank(whole))
        (document,) = (_typeset(root, batch) for batch in watched)
        return document


def _watched(batches: list[Data], options: Options) -> Iterator[Data]:
    """Report progress before each batch, and after the last."""
    for done in range(len(batches) + 1):
        if options.progress:
            options.progress("Typesetting", done, len(batches))
        yield from batches[done : done + 1]


def _typeset(root: Path, handout: Data, **batch: object) -> bytes:
    """common.typ says what `batch` may hold."""
    inputs = {"handout": json.dumps(handout), "batch": json.dumps(batch)}
    return typst.compile(
        str(root / "main.typ"),
        root=str(root),
        sys_inputs=inputs,
        # Typst's own fonts give the same bytes on every machine, so others are a last resort.
        ignore_system_fonts=not any(map(_UNCOVERED.search, inputs.values())),
        pdf_tags=False,
    )


def _joined(root: Path, batches: Iterable[Data], blank: Data) -> bytes:
    """A catalog's contents are set last, when the pages are known, and go in front."""
    from pypdf import PdfReader, PdfWriter
    from pypdf.constants import PageLabelStyle

    writer = PdfWriter()
    contents: list[ContentsLine] = []
    appendix: list[ContentsLine] = []
    for batch in batches:
        if before := len(writer.pages):
            _free_typst_memory()
        reader = PdfReader(io.BytesIO(_typeset(root, batch, pages_before=before)))
        if batch["sections"]:
            contents += _contents(reader, before)
        elif batch["working"]:
            appendix.append(next(_contents(reader, before)))
        writer.append(reader)
    if contents:
        front = PdfReader(io.BytesIO(_typeset(root, blank, contents=contents + appendix[:1])))
        writer.merge(0, front)
        writer.set_page_label(0, len(front.pages) - 1, style=PageLabelStyle.LOWERCASE_ROMAN)
        writer.set_page_label(len(front.pages), len(writer.pages) - 1, style=PageLabelStyle.DECIMAL)
    writer.add_metadata({"/Title": blank["title"]})
    document = io.BytesIO()
    writer.write(document)
    return document.getvalue()


def _contents(reader: PdfReader, pages_before: int) -> Iterator[ContentsLine]:
    """In an outline, a list holds the bookmarks under the one before it."""
    outline: list[Any] = reader.outline
    for item in outline:
        level, marks = (2, item) if isinstance(item, list) else (1, [item])
        for mark in marks:
            page = reader.get_destination_page_number(mark) or 0
            yield ContentsLine(level, mark.title, pages_before + page + 1)


def _free_typst_memory() -> None:
    """Typst has no call for this, but empty documents push the last one out of its cache."""
    for _ in range(_REMEMBERED + 1):
        typst.compile(b"", ignore_system_fonts=True)
