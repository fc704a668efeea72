"""Change one part of a file's text, and leave its layout and comments as they were.

Each function returns the whole new text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from vdesign.base.names import key
from vdesign.base.source import Source, Span
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import File, legible_words, parse_file
from vdesign.syntax.parsers import quote

_INDENT = "  "
_LEFT_BEHIND = re.compile(r"^[^\S\n]*(# ([\w -]+):)(?=[^\S\n]*(?:#|$))", re.MULTILINE)
_STRING = re.compile(r'(?<![^\s:,])"[^"“”„\\]*"')
_SEPARATOR = re.compile(r"[^\S\n]*;?[^\S\n]*")
_OPENING_COMMENT = re.compile(r"(?:#.*\n)+\n")


def substituted(text: str, changes: Mapping[Span, str]) -> str:
    for span in sorted(changes, key=lambda each: -each.start):
        text = text[: span.start] + changes[span] + text[span.end :]
    return text


def replaced(span: Span, new: str) -> str:
    text = span.source.text
    if span.start == span.end and text[: span.start].endswith(":"):
        new = " " + new
    if not _is_paired(new) and re.search('["“”]', _rest_of_line(span).partition("#")[0]):
        new += "\n"  # An inch mark would pair up with a later quote.
    return text[: span.start] + new + text[span.end :]


def removed(span: Span) -> str:
    """Remove a statement or a line of a design, and its line of the file if that is left blank."""
    text = span.source.text
    separator = _SEPARATOR.match(text, span.end)
    assert separator
    before, after = text[: span.start], text[separator.end() :]
    if _start_of_line(span).strip() or after[:1] not in ("\n", ""):
        return before + after
    before, after = before.removesuffix(_start_of_line(span)), after[1:]
    if not after and before.endswith("\n\n"):
        return before[:-1]
    return before + (after.removeprefix("\n") if before[-2:] in ("", "\n\n") else after)


def without_field(line: Line) -> str:
    """Remove a field. If it has a comment, `# name:` stays to mark the place for a new value."""
    span = line.span
    above = span.source.line(span.line - 1).strip() if span.line > 1 else ""
    rest = _rest_of_line(span).strip()
    has_comment = rest.startswith("#") or (not rest and above.startswith("#"))
    if has_comment and not _start_of_line(span).strip():
        return replaced(span, f"# {line.name.text}:")
    return removed(span)


def with_field(draft: Draft, names: Sequence[str], value: str) -> str:
    """Add a field that a design lacks. The first of `names` is the input's own."""
    text = draft.source.text
    for left in _LEFT_BEHIND.finditer(text, draft.body_start, draft.end or len(text)):
        if key(left[2]) in map(key, names):
            return replaced(Span(draft.source, *left.span(1)), f"{left[2]}: {value}")
    return with_line(draft, f"{names[0]}: {value}")


def with_line(draft: Draft, new: str, *, is_clause: bool = False) -> str:
    """Add a line to a design: a field after its fields, or a clause after everything."""
    text = draft.source.text
    lines = draft.fields + draft.clauses if is_clause else draft.fields
    if not lines:
        at = draft.body_start
        if _start_of_line(draft.kind_span) and text[at:].lstrip(" ").startswith("}"):  # an entry
            braces = Span(draft.source, at, text.index("}", at))
            return replaced(braces, f" {new} ")
        gap = "" if text[at:].lstrip(" ").startswith("\n") else "\n"
        return f"{text[:at]}\n{_INDENT}{new}{gap}{text[at:]}"
    last = max(lines, key=lambda line: line.start).span
    indent, rest = _start_of_line(last), _rest_of_line(last)
    if rest.strip(" \t;")[:1] in ("", "#"):
        at = last.end + len(rest)
        return f"{text[:at]}\n{_INDENT if indent.strip() else indent}{new}{text[at:]}"
    separator = "; " if _is_paired(last.text) and _is_paired(new) else "\n" + _INDENT
    return replaced(Span(draft.source, last.end, last.end), separator + new)


def with_entry(design: Span, new: str) -> str:
    """Add an entry on a line of its own, just before a design's closing brace."""
    text, brace = design.source.text, design.end - 1
    return f"{text[:brace].rstrip()}\n{_INDENT}{new}\n{text[brace:]}"


def with_statement(file: File, statement: str, after: Span | None) -> str:
    """Add a statement to a file's header: on the line after another, or else at the top."""
    text = file.source.text
    if after and (rest := _rest_of_line(after)).strip()[:1] in ("", "#"):
        end = after.end + len(rest)
        return f"{text[:end]}\n{statement}\n{text[end + 1 :]}"
    top = comment.end() if (comment := _OPENING_COMMENT.match(text)) else 0
    gap = "\n" if file.rulebook or file.switches or file.imports else "\n\n"
    return text[:top] + statement + gap + text[top:]


def without_name(file: File, name: Span) -> str:
    """Remove one name from a `with` or `without`, and the whole statement if it has no other."""
    text, words = name.source.text, legible_words(file)
    previous = [word for word in words if word.span.start < name.start][-1]
    comma, following, *_ = [*(word for word in words if word.span.start >= name.end), None, None]
    if comma and comma.span.text == ",":
        name = name._replace(end=comma.span.end)
        if following and following.type == "WORD":
            return text[: name.start] + text[name.end :].lstrip()
    whole = name._replace(start=previous.span.start)
    if previous.span.text != ",":
        return removed(whole)
    comments = text[previous.span.end : name.start].rstrip()
    return text[: whole.start] + comments + text[name.end :]


def one_line(typed: str) -> str:
    return " ".join(typed.replace("\0", "").split())


def as_value(typed: str) -> str:
    """Typed text as a value: in quotes if a `;`, `#` or `}` would otherwise cut it short."""
    typed = one_line(typed)
    drafts = parse_file(Source("", f'x "x" {{ x: {typed}\n}}')).drafts
    is_whole = drafts and drafts[0].fields and drafts[0].fields[0].value.text == typed
    return typed if is_whole else quote(typed)


def _is_paired(text: str) -> bool:
    """Whether every quotation mark in some text belongs to a string."""
    return not re.search('["“”„]', _STRING.sub("", text))


def _start_of_line(span: Span) -> str:
    text = span.source.text
    return text[text.rfind("\n", 0, span.start) + 1 : span.start]


def _rest_of_line(span: Span) -> str:
    return span.source.text[span.end :].partition("\n")[0]
