"""The syntax tree of the rule language's declarations.

Patching makes changed copies of these nodes. A copy links to the node that it `displaced`, so that
`explain` can show both.
"""

from __future__ import annotations

from typing import Literal

from vdesign.base.names import key
from vdesign.base.source import Origin, Span
from vdesign.syntax.expressions import CallExpr, Expression, Name, SyntaxNode
from vdesign.syntax.files import Switch


class Formula(SyntaxNode):
    expression: Expression
    origin: Origin
    displaced: Formula | None = None


class TypeName(SyntaxNode):
    """A unit, a choice or a built-in type; or a word such as `list`, `of` some names."""

    span: Span
    of: tuple[Name, ...] = ()

    @property
    def word(self) -> str:
        return key(self.span.text)

    def __str__(self) -> str:
        return " of ".join(filter(None, [self.span.text, ", ".join(n.text for n in self.of)]))


class Member(SyntaxNode):
    name: Name
    origin: Origin


class Use(Member):
    """Brings in the part of this name."""


class Hide(Member):
    """Keeps the stat of this name off sheets."""


class Subtotals(Member):
    """Asks for a kind's stats again for each value of the entries' input of this name."""


class Conversion(SyntaxNode):
    """An `also` clause: an input may be given as a figure, from which a formula picks its row."""

    names: tuple[Name, ...]  # The formula reads the figure under the first.
    type: TypeName | None
    formula: Expression


class InputDecl(Member):
    synonyms: tuple[str, ...]
    type: TypeName
    about: str
    default: Formula | None = None
    only_when: Expression | None = None
    only_for: str = ""
    least: Expression | None = None
    above: Expression | None = None
    most: Expression | None = None
    harmless: Expression | None = None  # may be given even where the input does not apply
    ignored: bool = False
    conversions: tuple[Conversion, ...] = ()


class Modifier(Member):
    operator: str
    amount: Expression
    when: Expression | None
    displaced: Modifier | None = None


class Extension(Member):
    """A modifier that a kind or part adds to the rule of this name, in a part that it uses."""

    modifier: Modifier


class Display(SyntaxNode):
    """How a stat appears on sheets."""

    label: str
    synonyms: tuple[str, ...]
    hidden: bool = False
    estimate: Expression | None = None
    shown: tuple[tuple[Expression | None, Expression], ...] = ()  # conditions, and what to print
    ordered_by: Expression | None = None
    scale: str = ""  # `score` or `penalty`


class RuleDecl(Member):
    type: TypeName | None
    formula: Formula
    parameters: tuple[tuple[Name, TypeName | None], ...] = ()
    only_when: Expression | None = None
    modifiers: tuple[Modifier, ...] = ()
    display: Display | None = None  # A rule that has one is a stat.
    label: str = ""  # replaces its name in the working


class Need(Member):
    """An input or rule that a part reads, and that the kinds which use the part must have."""

    type: TypeName | None
    about: str
    default: RuleDecl | None  # for the kinds that have none of their own


class CheckDecl(Member):
    """A `require`, `warn` or `note`. The message is given if `when` is true and `holds` is not.

    A check with parameters is only a pattern, which other checks are `like`.
    """

    sort: Literal["error", "warning", "note"]
    message: Expression
    when: Expression | None = None
    holds: Expression | None = None
    each: Name | None = None
    at: Name | None = None
    hint: Expression | None = None
    parameters: tuple[tuple[Name, TypeName | None], ...] = ()
    like: CallExpr | None = None


class Columns(Member):
    headings: tuple[tuple[Name, bool], ...]  # a stat, and whether it is left out when empty
    neighbour: Name | None  # the column that they go beside, unless they go last
    after: bool


class PurposeDecl(Member):
    """`for design: vps, cps`. Its name says how handouts use these stats and notes."""

    names: tuple[Name, ...]
    when: Expression | None


class Advice(Member):
    """The hint for some unknown words. Its name is `kind`, `input`, or that of an input."""

    words: tuple[str, ...]
    hint: str


class ColumnDecl(Member):
    type: TypeName | None
    default: Formula | None
    shares: Name | None  # another column, whose cells it takes if they are figures


class RowDecl(Member):
    synonyms: tuple[str, ...] = ()
    cells: tuple[tuple[Name, Formula], ...] = ()
    only_by_name: bool = False  # `any` and ranges do not pick it


class ChoiceDecl(Member):
    body: tuple[Member, ...]


class PartDecl(Member):
    about: str
    body: tuple[Member, ...]


class KindDecl(PartDecl):
    like: Name | None = None


class EntryDecl(KindDecl):
    """A kind whose designs stand inside those of another. Its first input is its title."""


class Amendment(SyntaxNode):
    """One line of a patch."""

    verb: str  # add, replace or remove
    path: tuple[Name, ...]
    content: tuple[Member, ...] | Modifier | Formula | KindDecl | None

    @property
    def members(self) -> tuple[Member, ...]:
        """The members of its block or of its kind."""
        if isinstance(self.content, KindDecl):
            return self.content.body
        return self.content if isinstance(self.content, tuple) else ()


class PatchDecl(Member):
    about: str
    needs: tuple[Name, ...] = ()
    excludes: tuple[Name, ...] = ()
    changes: tuple[Amendment, ...] = ()


class Remark(Member):
    """An item of a source that needs no patch. Its name is `erratum` or `editorial`."""

    text: str


class RulebookDecl(Member):
    about: str
    base: Name | None
    switches: tuple[Switch, ...]
