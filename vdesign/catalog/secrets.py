"""Keep what a game master hides out of diagnostics, and out of source text that is published.

A legal design knows whether it is `gm_only`. One with a mistake is never built, so this goes by how
it is written, and errs toward secrecy.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import key, title_key
from vdesign.base.source import Source, Span
from vdesign.catalog.modules import Loader, Module
from vdesign.design.settings import DESCRIPTION, GM_NOTES, GM_ONLY
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import words
from vdesign.syntax.parsers import unquote
from vdesign.syntax.values import parse_text

# Notes are found by their looks and not by the grammar, since a mistyped note is as secret as a
# sound one. These patterns may match too much, so they only hide text, and never read a design.
_HIDDEN = "•"
# Only `import` reads these, and it prints their notes. A heading would pass for the start of one.
_TABLES = (".csv", ".tsv", ".xlsx", ".ods")
_NAME = r"\b(?:gm|game[ _-]?master)(?:['’]?s)?[ ._-]?(?:n[a-z]{1,6}|secrets?|comments?)?"
_NEXT_LINE = r"[^\S\n]*+(?:[^\W\d][\w -]*+:|(?:expect|where|near|override|m..imi[sz]e)\b|[}#])"
# Text runs on over `;` and line breaks until what follows looks like another line of the design.
_RUN = rf"(?:[^;}}\n]++|[;\n](?!{_NEXT_LINE})|\}}(?![^\S\n]*+(?:[\n#]|\Z)))*+"
# A quote left open takes in whole lines, if a later one ends by closing it.
_QUOTED = r"""["“”„](?:[^"“”„\\]++|\\.)*+["“”](?=[^\S\n]*+(?:[,;#\n]|\}[^\S\n]*+(?:[\n#]|\Z)|\Z))"""
_SEPARATOR = r"""[^\S\n]*+[:=]| (?=["“”„])|(?<=notes)[ ;,.]|(?<=_notes)"""
_NOTE = re.compile(rf"{_NAME}(?:{_SEPARATOR})[^\S\n]*+({_QUOTED}|{_RUN})", re.IGNORECASE)

_MARK = re.compile(r"\bgm[ ._-]?+o\w*+[^\S\n]*+[:=]?+[^\S\n]*+(\w*)", re.IGNORECASE)
_OR = re.compile(r"\bor\b", re.IGNORECASE)
_COMMENT = re.compile("#.*")
_STRING = re.compile(r"""["“”„](?:[^"“”\\\n]++|\\.)*+["“”]""")


def unquoting(problem: Diagnostic) -> Diagnostic:
    """Reword a problem in or beside `gm_notes`, so that it does not quote the note."""
    if not (problem.span and _touches_note(problem.span)):
        return problem
    message = f"there is a mistake in or beside `{GM_NOTES}`, which no message quotes"
    hint = "give the whole note a line of its own, between one pair of double quotes"
    return evolve(problem, message=message, hint=hint, related=())


def for_players(problems: list[Diagnostic], loader: Loader) -> list[Diagnostic]:
    """Drop the problems that would reveal a secret design. One error stands for their errors."""
    if not (problems and (secret := secret_drafts(loader.modules.values()))):
        return problems
    names = {title_key(draft.name) for draft in secret}

    def is_secret(problem: Diagnostic) -> bool:
        spans = filter(None, (problem.span, *(span for span, _ in problem.related)))
        for source, start, _ in spans:
            drafts = loader.modules[source].file.drafts if source in loader.modules else []
            place = bisect_right(drafts, start, key=attrgetter("start"))
            if place and drafts[place - 1] in secret and start < _end(drafts[place - 1]):
                return True
        written = _names_at(problem.span) if problem.span else ()
        return any(title_key(name) in names for name in (problem.design or "", *written))

    def suggests_secret(problem: Diagnostic) -> bool:
        return any(title_key(unquote(fix.replacement)) in names for fix in problem.fixes)

    shown, failures = [], 0
    for problem in problems:
        if is_secret(problem):
            failures += problem.severity == "error"
        else:
            shown.append(evolve(problem, hint=None) if suggests_secret(problem) else problem)
    message, hint = f"a `{GM_ONLY}` design has an error", "`vdesign check`, or --gm, shows it"
    return shown + [Diagnostic("gm-only-error", message, None, hint)] * bool(failures)


def doubtful_sources(modules: Iterable[Module]) -> Iterator[Source]:
    """Files with a syntax error and a `gm_only` outside every design: any may be secret."""
    for file in (module.file for module in modules if module.file.diagnostics):
        inside = sum(len(_MARK.findall(_text(draft))) for draft in file.drafts)
        if len(_MARK.findall(file.source.text)) > inside:
            yield file.source


def secret_drafts(modules: Iterable[Module], as_text: bool = False) -> set[Draft]:
    """The drafts that are marked `gm_only`, are `like` such a design, or name one.

    A copy that says `gm_only: no` is public, but not `as_text`, which names its model.
    """
    modules = list(modules)
    if not any(_MARK.search(module.file.source.text) for module in modules):
        return set()
    secret: list[Draft] = []
    followers: dict[Draft, list[Draft]] = defaultdict(list)
    for module in modules:
        for draft in module.file.drafts:
            marks = {key(mark) for mark in _MARK.findall(_text(draft))}
            if marks - {"no", "false"}:
                secret.append(draft)
            for name in _names_in(draft, inherits=as_text or not marks):
                # A profile may have the name of its design, which hides it from `named`.
                for each in (module, *module.imports) if module.game else (module,):
                    for other in each.named(name):
                        followers[other].append(draft)
    for draft in secret:
        secret += followers.pop(draft, ())
    return set(secret)


def players_text(module: Module, secret: set[Draft], left_out: Iterable[str] = ()) -> str:
    """A file with no syntax errors, less its notes, secret designs, comments and some inputs."""
    source, kept, done = module.file.source, [], 0
    cuts = {draft.start: _end(draft) for draft in module.file.drafts if draft in secret}
    for line in (line for draft in module.file.drafts for line in _lines(draft)):
        if key(line.text.partition(":")[0]) in map(key, (GM_NOTES, *left_out)):
            cuts[line.start] = line.start + len(line.text)
    for _, start, end in (word.span for word in words(source)):
        if start >= done:
            kept.append(_COMMENT.sub("", source.text[done:start]))
            kept.append("" if start in cuts else source.text[start:end])
            done = cuts.get(start, end)
    return "".join(kept) + "\n"


def _names_at(value: Span) -> list[str]:
    """Every design that a value could be naming: whole, between `or`s, or in quotes."""
    quoted = map(unquote, _STRING.findall(value.text))
    return [parse_text(value), *map(str.strip, _OR.split(value.text)), *quoted]


def _names_in(draft: Draft, inherits: bool) -> Iterator[str]:
    if draft.like and inherits:
        yield unquote(draft.like.text)
    for line in draft.fields:
        yield from _names_at(line.value)
    yield from map(unquote, _STRING.findall(draft.source.text, draft.body_start, _end(draft)))


def _text(draft: Draft) -> str:
    """A draft's lines, less any quoted description, which cannot mark it `gm_only`."""
    prose = (line for line in draft.fields if key(line.name.text) == DESCRIPTION)
    quoted = {line.start for line in prose if _STRING.fullmatch(line.value.text)}
    lines = (line for line in _lines(draft) if line.start not in quoted or "_" in line.text)
    return "\n".join(line.text for line in lines)


def _lines(draft: Draft) -> Iterator[Line]:
    """A draft's lines and those of its entries, at any depth."""
    drafts = [draft]
    for each in drafts:
        drafts += each.entries
        yield from (*each.fields, *each.strays)


def _end(draft: Draft) -> int:
    ends = (line.span.end for line in chain(_lines(draft), draft.clauses))
    return draft.end or max([draft.body_start, *ends, *(each.end or 0 for each in draft.entries)])


@lru_cache(maxsize=16)
def _notes(source: Source) -> list[tuple[int, int]]:
    if source.path.lower().endswith(_TABLES):
        return []
    return [note.span(1) for note in _NOTE.finditer(source.text) if note[1]]


def _touches_note(span: Span) -> bool:
    notes = _notes(span.source)
    before = bisect_left(notes, (span.end,))
    return bool(before) and notes[before - 1][1] > span.start


@lru_cache(maxsize=16)
def quotable(source: Source) -> str:
    """The text with each character of each note hidden, so that every offset holds."""
    text, done, pieces = source.text, 0, list[str]()
    for start, end in _notes(source):
        pieces += text[done:start], re.sub(r".", _HIDDEN, text[start:end])
        done = end
    return "".join(pieces) + text[done:]
