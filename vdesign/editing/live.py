"""A catalog that is cheap enough to build at every keystroke.

Long searches are passed over. Once one has been run elsewhere, its winner is built in its place for
as long as the search's fingerprint stays the same.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from attrs import Factory, define

from vdesign.base import cache
from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog
from vdesign.design.binding import Binding, Kind
from vdesign.design.clauses import Pick, is_search, keyword
from vdesign.design.settings import COMMON
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.values import may_be_open, parse_alternatives, parse_items, parse_text

# The value that one member of a family or search gives each open input, as it would be typed.
Picks = Mapping[str, str]


@define(eq=False)
class LiveCatalog(Catalog):
    found: Mapping[str, Picks] = Factory(dict)  # winners, by the fingerprint of their search
    narrowed: dict[Draft, Picks] = Factory(dict)  # the open designs that stand for one member
    _fingerprints: dict[Draft, str] = Factory(dict)

    def bind(self, draft: Draft) -> Binding:
        if self.found and is_search(draft) and (picks := self.found.get(self.fingerprint(draft))):
            self.narrowed[draft] = picks
        if not (picks := self.narrowed.get(draft)):
            return super().bind(draft)
        kept = [line for line in draft.fields if input_name(self.kind(draft), line) not in picks]
        texts = (f"{name}: {value}" for name, value in picks.items())
        picked = [Line(Pick("", text, draft.title), 0, text) for text in texts]
        fields, draft.fields = draft.fields, kept + picked
        try:  # The catalog knows a draft by its identity, so a copy would not do.
            return super().bind(draft)
        finally:
            draft.fields = fields

    def winners(self) -> dict[str, Picks]:
        """The winners of the searches that this catalog has run, for a later catalog's `found`."""
        built = ((draft, self.design(draft)) for draft in self._winners)
        return {self.fingerprint(draft): best.picks for draft, best in built if best and best.picks}

    def fingerprint(self, draft: Draft) -> str:
        """A hash of all that decides a search's winner, which names and comments do not."""
        if draft not in self._fingerprints:
            self._fingerprints[draft] = ""  # A design may refer back to itself.
            with suppress(DiagnosticError, RecursionError):
                self._fingerprints[draft] = cache.digest(*self._ingredients(draft))
        return self._fingerprints[draft]

    def _ingredients(self, draft: Draft) -> Iterator[str]:
        kind, rules, module = self.kind(draft), self.rules(draft), self.loader.modules[draft.source]
        yield from (rules.shelf.digest, rules.name, *rules.patches, kind.name)
        yield from (f"{keyword(each)} {each.value.text}" for each in draft.clauses)
        references = {each.name for each in kind.references}
        for line in draft.fields:
            name = input_name(kind, line)
            if name in references and (key(line.value.text) == "any" or _options(line.value)[1:]):
                # The winner names one of several designs, so here names do matter.
                yield from (line.value.text, *(each.file.source.text for each in module.visible))
            elif name not in references and name not in COMMON:
                yield f"{name}: {line.value.text}"
        for span in mentions(draft, kind):
            yield self.fingerprint(module.find(parse_text(span), span))


def input_name(kind: Kind | None, line: Line) -> str:
    """The canonical name of the input that a line gives, or else its own name in lower case."""
    known = kind and kind.input_named.get(key(line.name.text))
    return known.name if known else line.name.text.casefold()


def mentions(draft: Draft, kind: Kind | None) -> Iterator[Span]:
    """The places where a design or an entry names other designs."""
    if draft.like:
        yield draft.like
    if not kind:
        return
    for entry in draft.entries:
        if inner := kind.entries.get(key(entry.kind)):
            yield from [entry.title] if inner.inputs[0].form.kinds else []
            yield from mentions(entry, inner)
    for line in draft.fields:
        input_ = kind.input_named.get(key(line.name.text))
        if input_ and input_.form.sort == "design":
            names = _options(line.value)
            yield from (name for name in names if key(name.text) not in ("any", "default", ""))
        elif input_ and input_.form.sort == "entries":
            with suppress(DiagnosticError):
                yield from (item.span for item in parse_items(line.value, ""))


def _options(value: Span) -> list[Span]:
    """The alternatives of `a or b`, or else the whole value."""
    with suppress(DiagnosticError):
        if may_be_open(value.text):
            return [each.first for each in parse_alternatives(value)]
    return [value]
