"""`override STAT = VALUE`: the game master's figure, in place of the rule's."""

from __future__ import annotations

from contextlib import suppress

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.design.binding import Binding
from vdesign.design.conditions import compare, describe, read_demand, read_order
from vdesign.design.evaluation import overrides_on, scopes
from vdesign.design.settings import OVERRIDES, Override, Setting
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Program, Stat
from vdesign.runtime.values import Damage, Rate
from vdesign.syntax.values import parse_condition


def apply_overrides(binding: Binding) -> None:
    """Read a design's `override` lines into its settings. Its own replace inherited ones."""
    found: dict[tuple[str, int | None], Override] = {}
    own: list[Override] = []
    for line in binding.overrides:
        try:
            name, _, operand, *_ = parse_condition(line.value)
            if key(operand.text) == "default":  # It takes back what the design inherits.
                stat = binding.program.stat_named.get(key(name.text))
                found = {at: each for at, each in found.items() if each.stat != stat}
                if stat:
                    continue
            override = _read(binding.program, line.value)
            earlier = found.get(target := (override.stat.name, override.row))
            if earlier in own:
                raise error_at("repeated-input", f"`{name.text}` is overridden twice", name)
            found[target] = override
            own += [override] * (line in binding.draft.clauses)
        except DiagnosticError as error:
            binding.problems += error.diagnostics
    if found:
        # One for a single round goes last, to win over one for all.
        ordered = tuple(sorted(found.values(), key=lambda each: each.row is not None))
        binding.settings[OVERRIDES] = Setting(OVERRIDES, None, ordered)
        if not (binding.problems or binding.spoiled):
            with suppress(*FAULTS):  # The design is illegal, and will be diagnosed.
                binding.problems += filter(None, [_misfit(binding, each, own) for each in ordered])


def _read(program: Program, text: Span) -> Override:
    name, relation, operand, margin, _ = parse_condition(text)
    if relation != "=" or margin:
        hint = "write it like `override weight = 9.5 lb`"
        raise error_at("bad-value", "an override gives one exact figure", text, hint)
    condition = read_demand(program, text)
    stat, order = condition.subject, None
    value: object = condition.target
    if not isinstance(stat, Stat):
        hint = f"write `{stat.name}: {excerpt(operand.text)}`"
        raise error_at("unknown-stat", f"`{stat.name}` is an input, not a stat", name, hint)
    if isinstance(value, float) and value < 0 and stat.form.measure:
        raise error_at("bad-value", f"`{stat.name}` cannot be negative", operand)
    if isinstance(value, str) and stat.form.sort in ("damage", "rof"):
        typed = Rate.read(value) if stat.form.sort == "rof" else _damage(value)
        if typed or value[:1].isdigit():  # Anything else is a word, such as `Spcl.`.
            value, order = typed or value, read_order(stat, operand)
    return Override(stat, condition.line, value, order, text)


def _damage(text: str) -> Damage | None:
    """`6dx7 (2)` is printed as `6d×7(2)`, but words beside the dice are kept."""
    damage = Damage.read(text)
    plain = damage and damage._replace(text="")
    return plain if plain and compare(plain, "=", text, 0) else damage


def _misfit(binding: Binding, override: Override, own: list[Override]) -> Diagnostic | None:
    """An override must name a round that is fired, unless every round has the same figure."""
    program, stat = binding.program, override.stat
    if not program.lines:
        return None
    plain = {name: each for name, each in binding.settings.items() if name != OVERRIDES}
    lines = [
        scope
        for scope in scopes(program, plain)
        if override in overrides_on(program, binding.settings, scope)
    ]
    if not lines and override.row is not None and override in own:
        message = f"this design has no line for {describe(program.lines.form, override.row)}"
        return Diagnostic("bad-value", message, override.span)
    if len({program.evaluate(stat.value, scope) for scope in lines}) > 1:
        first = describe(program.lines.form, program.evaluate(program.lines.value, lines[0]))
        hint = f"say which it is for: `override {excerpt(override.span.text)} for {first}`"
        message = f'`{stat.name}` differs from round to round in "{excerpt(binding.draft.name)}"'
        return Diagnostic("bad-value", message, override.span, hint)
    return None
