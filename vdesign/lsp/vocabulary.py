"""What can be written in one design."""

from __future__ import annotations

from attrs import frozen

from vdesign.base.names import key
from vdesign.design.binding import Binding
from vdesign.design.clauses import keywords
from vdesign.editing.choices import inputs_of_use, legible, objections
from vdesign.lsp.documents import Document
from vdesign.syntax.designs import Draft, Heading


@frozen
class Vocabulary:
    binding: Binding
    all_kinds: tuple[str, ...]  # of the rules, for an input that may name a design of any

    @property
    def clauses(self) -> tuple[str, ...]:
        return keywords(self.binding.kind)

    def canonical(self, written: str) -> str:
        input_ = self.binding.kind.input_named.get(key(written))
        return input_.name if input_ else key(written)

    def inputs(self) -> dict[str, str]:
        """What each is for: first the required, and last those that do not apply."""
        kind = self.binding.kind
        titles = (name for name, line in self.binding.lines.items() if isinstance(line, Heading))
        title = next(titles, None)
        inputs = [each for each in inputs_of_use(kind) if each.name != title]
        inputs.sort(
            key=lambda each: (not kind.applies(self.binding, each), each.default is not None)
        )
        return {each.name: each.about for each in inputs}

    def kinds(self, name: str) -> tuple[str, ...]:
        """Of the designs that an input may name."""
        input_ = self.binding.kind.input_named.get(key(name))
        if not input_ or input_.form.sort != "design":
            return ()
        return input_.form.kinds or self.all_kinds

    def values(self, name: str) -> dict[str, str | None]:
        """Each value of an input, and what is against it in this design."""
        input_ = self.binding.kind.input_named.get(key(name))
        if input_ and input_.form.choice:
            return objections(self.binding, input_, as_written=True)
        return dict.fromkeys(("yes", "no") if input_ and input_.form.sort == "flag" else ())

    def entry_kinds(self, name: str) -> tuple[str, ...]:
        """Of the designs that a kind of entry may name."""
        entry = self.binding.kind.entries.get(key(name))
        return entry.inputs[0].form.kinds if entry else ()

    def stats(self) -> dict[str, str]:
        return {stat.name: stat.label for stat in self.binding.kind.stats}

    def rounds(self) -> list[str]:
        forms = (each.form for each in self.binding.kind.inputs)
        return next((f.choice.available for f in forms if f.choice and f.sort == "lines"), [])


def vocabulary_of(document: Document, draft: Draft, entry: Draft | None) -> Vocabulary | None:
    """Of a design, or of one of its entries."""
    binding = legible(document.catalog, draft, document.rulebook)
    if binding and entry:
        binding = next((each for each in binding.entries if each.draft is entry), None)
    return Vocabulary(binding, document.rulebook.kinds) if binding else None
