"""Put files in the canonical layout and spelling."""

from __future__ import annotations

from typing import NamedTuple

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.host import STDIN, Host, file_error
from vdesign.base.source import Source
from vdesign.catalog.catalog import Catalog
from vdesign.editing.formatter import formatted


class Formatting(NamedTuple):
    texts: dict[str, str]  # by path, the canonical text of each file that could be formatted
    untidy: list[str]  # the files that had another text
    diagnostics: list[Diagnostic]  # why a file was not formatted; other mistakes are for `check`


def format_files(catalog: Catalog, rewrite: bool) -> Formatting:
    host, read = catalog.loader.host, catalog.loader.modules
    unread = [each for each in catalog.diagnostics if not each.span or each.span.source not in read]
    done = Formatting({}, [], unread)
    for module in catalog.roots:
        source = module.file.source
        try:
            text = done.texts[source.path] = formatted(catalog, module)
            if _is_tidy(host, source, text):
                continue
            if rewrite and source.path != STDIN:
                host.rewrite(source.path, text.encode())
            done.untidy.append(source.path)
        except DiagnosticError as error:
            done.diagnostics.extend(error.diagnostics)
        except UsageError as error:
            done.diagnostics.extend(file_error(source.path, "unwritable", str(error)).diagnostics)
    return done


def _is_tidy(host: Host, source: Source, text: str) -> bool:
    """The encoding is part of the layout. Line ends are not, as git on Windows changes them."""
    if source.text != text:
        return False
    return source.path == STDIN or host.read_bytes(source.path).replace(b"\r", b"") == text.encode()
