"""The definitions of the rule language, as written.

Patching makes changed copies of these. What a copy `displaced` stays reachable, for `explain`.
They have no slots, which would make the shipped rules much slower to load from the cache.
"""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from vdesign.base.source import Origin, Span
from vdesign.syntax.expressions import CallExpr, Expression, Name
from vdesign.syntax.files import Switch


@frozen(slots=False)
class Formula:
    expression: Expression
    origin: Origin
    displaced: Formula | None = None


@frozen(slots=False)
class TypeName:
    """A unit, a choice or a built-in type; or a word such as `list`, `of` some names."""

    span: Span
    of: tuple[Name, ...] = ()

    def __str__(self) -> str:
        return " of ".join(filter(None, [self.span.text, ", ".join(n.text for n in self.of)]))


@frozen(slots=False)
class Member:
    name: Name
    origin: Origin


@frozen(slots=False)
class Use(Member):
    pass


@frozen(slots=False)
class Conversion:
    """Another way to give an input: as a figure, from which a formula works out its value."""

    names: tuple[Name, ...]  # The first names the figure in the formula.
    type: TypeName | None
    formula: Expression


@frozen(slots=False)
class InputDecl(Member):
    synonyms: tuple[str, ...]
    type: TypeName
    about: str
    default: Formula | None
    only_when: Expression | None
    only_for: str | None
    least: Expression | None
    above: Expression | None
    most: Expression | None
    harmless: Expression | None  # a value that may be given even where the input does not apply
    ignored: bool
    conversions: tuple[Conversion, ...] = ()


@frozen(slots=False)
class Modifier(Member):
    operator: str
    amount: Expression
    when: Expression | None
    displaced: Modifier | None = None


@frozen(slots=False)
class Extension(Member):
    """A modifier that a kind or part adds to the rule of this name, in a part that it uses."""

    modifier: Modifier


@frozen(slots=False)
class Display:
    """How a stat appears on sheets."""

    label: str
    hidden: bool
    estimate: Expression | None
    shown: tuple[tuple[Expression | None, Expression], ...]
    ordered_by: Expression | None
    synonyms: tuple[str, ...] = ()
    scale: str = ""  # `score` or `penalty`, if it says so


@frozen(slots=False)
class RuleDecl(Member):
    parameters: tuple[tuple[Name, TypeName | None], ...]
    type: TypeName | None
    formula: Formula
    only_when: Expression | None
    modifiers: tuple[Modifier, ...]
    display: Display | None  # A rule that has one is a stat.
    label: str = ""  # what the working calls it, if not by its name


@frozen(slots=False)
class Need(Member):
    """An input or rule that a part reads, and that the kinds which use it must have."""

    type: TypeName | None
    about: str
    default: RuleDecl | None  # for the kinds that have none of their own


@frozen(slots=False)
class CheckDecl(Member):
    """A `require`, a `warn` or a `note`. It speaks `when` it applies and `holds` does not.

    One with parameters is only a pattern for others.
    """

    sort: Literal["error", "warning", "note"]
    holds: Expression | None
    when: Expression | None
    message: Expression
    each: Name | None = None
    at: Name | None = None
    hint: Expression | None = None
    parameters: tuple[Name, ...] = ()
    like: CallExpr | None = None  # the pattern that gives its condition and message


@frozen(slots=False)
class Columns(Member):
    headings: tuple[tuple[Name, bool], ...]  # a stat, and whether it is left out when empty
    neighbour: Name | None = None  # the column that they go beside, unless they go last
    after: bool = True


@frozen(slots=False)
class Subtotals(Member):
    """Asks for a kind's stats again for each value of the entries' input of this name."""


@frozen(slots=False)
class PurposeDecl(Member):
    """`for design: vps, cps`. Its name says what handouts use these stats and notes for."""

    names: tuple[Name, ...]
    when: Expression | None


@frozen(slots=False)
class Advice(Member):
    """The hint for some unknown words. Its name is `kind`, `input`, or that of an input."""

    words: tuple[str, ...]
    hint: str


@frozen(slots=False)
class Hide(Member):
    """Keeps the stat of this name off sheets."""


@frozen(slots=False)
class ColumnDecl(Member):
    type: TypeName | None
    default: Formula | None
    shares: Name | None = None  # another column, whose cells it takes if they are figures


@frozen(slots=False)
class RowDecl(Member):
    synonyms: tuple[str, ...]
    cells: tuple[tuple[Name, Formula], ...]
    only_by_name: bool = False  # `any` and ranges do not pick it


@frozen(slots=False)
class ChoiceDecl(Member):
    body: tuple[Member, ...]


@frozen(slots=False)
class PartDecl(Member):
    about: str
    body: tuple[Member, ...]


@frozen(slots=False)
class KindDecl(PartDecl):
    like: Name | None = None


@frozen(slots=False)
class EntryDecl(KindDecl):
    """A kind whose designs stand inside those of another. Its first input is its title."""


@frozen(slots=False)
class Amendment:
    verb: str  # add, replace or remove
    path: tuple[Name, ...]
    content: tuple[Member, ...] | Modifier | Formula | KindDecl | None

    @property
    def members(self) -> tuple[Member, ...]:
        """Those of its block or its kind."""
        if isinstance(self.content, KindDecl):
            return self.content.body
        return self.content if isinstance(self.content, tuple) else ()


@frozen(slots=False)
class PatchDecl(Member):
    about: str
    needs: tuple[Name, ...]
    excludes: tuple[Name, ...]
    changes: tuple[Amendment, ...]


@frozen(slots=False)
class Remark(Member):
    """An `erratum` or an `editorial`, which is its name."""

    text: str


@frozen(slots=False)
class RulebookDecl(Member):
    about: str
    base: Name | None
    switches: tuple[Switch, ...]
