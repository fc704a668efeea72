"""Designs that hold entries, as a loadout holds its weapons.

An entry is a small design with a program of its own, so it is bound, judged and explained as any
other is. This module builds the entries in the order that their kinds are declared, and hands each
program its context: the enclosing design's inputs to an entry, and the entries to the design.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Hint, error_at, suggest
from vdesign.base.names import closest, excerpt, key, listing, title_key
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binding
from vdesign.design.clauses import keyword
from vdesign.design.diagnosis import diagnose
from vdesign.design.evaluation import scopes
from vdesign.design.kinds import RuleKind
from vdesign.design.reading import find_row
from vdesign.design.results import Counted, Design, Facts, as_fact, entry_context
from vdesign.design.settings import COMMON, OVERRIDE, Setting
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import CONTEXT, NAME, Input, Program
from vdesign.syntax.designs import Draft
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import Item, parse_counts, parse_items

_MOST_COMPARED = 200  # titles, in search of one that is misspelled


def rule_kind(rules: Rulebook, program: Program) -> RuleKind:
    return CompoundKind(rules, program) if program.entries else RuleKind(rules, program)


class CompoundKind(RuleKind):
    def __init__(self, rules: Rulebook, program: Program) -> None:
        super().__init__(rules, program)
        self.entries = {key(each.kind): _EntryKind(rules, each) for each in program.entries}

    def problems(self, binding: Binding) -> list[Diagnostic]:
        return diagnose(binding, inputs_only=True)

    def build(self, binding: Binding) -> Design | None:
        """The rules of the whole are judged only once its inputs and entries are sound."""
        binding.problems += _search_syntax(binding)
        if (inputs := _inputs(binding)) is None:
            binding.problems += diagnose(binding, inputs_only=True)
        entries = _Entries(binding, inputs).build()
        if inputs is None or len(entries) < len(binding.entries) or binding.has_errors:
            return None
        _set_context(binding, entry_context(binding.program, entries))
        if whole := super().build(binding):
            whole.entries = entries
        return whole


class _EntryKind(RuleKind):
    def __init__(self, rules: Rulebook, program: Program) -> None:
        super().__init__(rules, program)
        self.topic = program.path.partition(".")[0]
        self.counts = [each for each in program.inputs if each.form.sort == "counts"]
        self.naming = [each for each in program.inputs if each.form.sort == "entries"]
        self.has_rows = any(stat.form.choice for stat in program.stats)

    def problems(self, binding: Binding) -> list[Diagnostic]:
        """An entry's rules can be checked only once the enclosing design has given it a context."""
        return diagnose(binding, inputs_only=CONTEXT not in binding.settings)


class _Entries:
    """The entries of one design while they are built."""

    def __init__(self, outer: Binding, inputs: dict[str, object] | None) -> None:
        self._outer, self._inputs = outer, inputs
        self._titled: dict[tuple[str, str], list[Draft]] = {}  # by kind and title
        self._named: dict[tuple[Draft, str], list[Draft]] = {}  # by an entry and its input
        self._naming: dict[Draft, dict[str, list[object]]] = {}  # who names each entry, by kind
        self._built: dict[Draft, Design] = {}

    def build(self) -> list[Design]:
        """The legal entries. Every entry's problems are added to the enclosing design's."""
        outer = self._outer
        kinds: dict[_EntryKind, list[Binding]] = {_kind(k): [] for k in outer.kind.entries.values()}
        for entry in outer.entries:
            kinds[_kind(entry.kind)].append(entry)
            self._title(entry)
        for kind, entries in kinds.items():
            for input_ in kind.naming:
                for entry in entries:
                    self._find_named(entry, input_)
        context: dict[str, object] = dict.fromkeys(kind.name for kind in kinds)
        context[outer.kind.name] = self._inputs
        for kind, entries in kinds.items():
            for entry in entries:
                naming = self._naming.get(entry.draft)
                self._build(kind, entry, context | naming if naming else context)
        ordered = sorted(outer.entries, key=lambda entry: bool(_kind(entry.kind).naming))
        return [self._built[each.draft] for each in ordered if each.draft in self._built]

    def _title(self, entry: Binding) -> None:
        """Record an entry's title. Titles must differ, unless they name designs."""
        draft = entry.draft
        same = self._titled.setdefault((entry.kind.name, title_key(draft.name)), [])
        if same and not entry.kind.inputs[0].form.kinds:
            message = f'there is already a {entry.kind.name} called "{excerpt(draft.name)}"'
            related = ((same[0].title, "the first is here"),)
            entry.problems.append(
                Diagnostic("repeated-name", message, draft.title, related=related)
            )
        same.append(draft)

    def _find_named(self, entry: Binding, input_: Input) -> None:
        setting, (kind,) = entry.settings.get(input_.name), input_.form.kinds
        if not (setting and isinstance(setting.value, tuple)):
            return
        found = self._named[entry.draft, input_.name] = []
        for place, title in enumerate(setting.value):
            found += (named := self._titled.get((kind, title_key(title)), ()))
            if not named:
                entry.spoiled.add(input_.name)
                item = parse_items(entry.lines[input_.name].value, "")[place]
                entry.problems += self._unknown_entry(kind, item)
        for other in found:
            naming = self._naming.setdefault(other, {}).setdefault(entry.kind.name, [])
            naming.append({NAME: entry.draft.name})

    def _unknown_entry(self, kind: str, item: Item) -> Iterator[Diagnostic]:
        """Report a name that no entry has, unless an entry with a faulty heading may be meant."""
        outer = self._outer
        others = [each for each in outer.entries if each.kind.name == kind]
        if not (outer.has_errors or any(e.kind.inputs[0].name in e.spoiled for e in others)):
            match = closest(item.text, [each.draft.name for each in others[:_MOST_COMPARED]])
            hint = suggest(item.span, quote(match)) if match else f"add a `{kind}` entry for it"
            message = f'this {outer.kind.name} has no {kind} "{excerpt(item.text)}"'
            yield Diagnostic("unknown-entry", message, item.span, hint)

    def _build(self, kind: _EntryKind, entry: Binding, context: dict[str, object]) -> None:
        if entry.axes or entry.draft.clauses or not COMMON.keys().isdisjoint(entry.lines):
            entry.problems += (*_search_syntax(entry), *_common_inputs(entry))
        for input_ in kind.counts:
            _count_lines(entry, input_)
        for input_ in kind.naming:
            if (named := self._named.get((entry.draft, input_.name))) is not None:
                facts = [self._built[each].facts[0] for each in named if each in self._built]
                entry.settings[input_.name] = Setting(input_.name, input_, facts)
                if len(facts) < len(named):
                    entry.spoiled.add(input_.name)
        if self._inputs is None:
            entry.problems += diagnose(entry, inputs_only=True)
        else:
            _set_context(entry, context)
            if design := kind.build(entry):
                self._built[entry.draft] = design
                if isinstance(title := entry.settings[kind.inputs[0].name].value, Facts):
                    design.name = title.design.name  # as it is spelled there
                if not kind.has_rows:  # The design is about to read them all.
                    design.facts[0].update(
                        zip(design.program.places, design.outcomes[0].stats, strict=True)
                    )
        self._outer.problems += (self._placed(entry, each) for each in entry.problems)

    def _placed(self, entry: Binding, problem: Diagnostic) -> Diagnostic:
        """Blame a rule that an inherited entry breaks on the design that inherits it."""
        outer, start = self._outer.draft, entry.draft.start
        is_own = entry.draft.source is outer.source and outer.start < start < (outer.end or 0)
        if is_own or not (problem.rule and problem.span):
            return problem
        return evolve(problem, span=outer.title, related=((problem.span, "it inherits this"),))


def _kind(kind: object) -> _EntryKind:
    assert isinstance(kind, _EntryKind)
    return kind


def _set_context(binding: Binding, context: object) -> None:
    binding.settings[CONTEXT] = Setting(CONTEXT, binding.program.context, context)


def _inputs(binding: Binding) -> dict[str, object] | None:
    """A design's inputs as its entries see them, or None if one is missing or wrong."""
    program = binding.program
    scope = scopes(program, binding.settings)[0]
    with suppress(*FAULTS):
        wrong = (program.evaluate(check.fails, scope) for check in program.checks if check.spoils)
        if not (binding.spoiled or any(wrong)):
            values = {
                e.name: as_fact(e.form, program.evaluate(e.value, scope)) for e in program.inputs
            }
            return values | {NAME: binding.draft.name}
    return None


def _search_syntax(binding: Binding) -> Iterator[Diagnostic]:
    """Refuse open inputs and search clauses, which neither an entry nor its design may have."""
    kind = binding.kind.topic
    for name in binding.axes:
        binding.spoiled.add(name)
        message = f"`{name}` must have one value, since a {kind} cannot be a family"
        is_text = binding.kind.input_named[key(name)].form.sort == "text"
        hint = "put quotes around text that has `or` or `any` in it" if is_text else None
        yield Diagnostic("bad-value", message, binding.lines[name].value, hint)
    for clause in binding.draft.clauses:
        if keyword(clause) == OVERRIDE and not binding.kind.entries:
            message = f"an entry takes no `{OVERRIDE}`"
            hint = f"override the figure in its design, or the total in the {kind}"
            yield Diagnostic("bad-value", message, clause.name, hint)
        elif keyword(clause) not in ("expect", OVERRIDE):
            message = f"a {kind} cannot be searched, so it takes no `{keyword(clause)}`"
            yield Diagnostic("bad-value", message, clause.name)


def _common_inputs(entry: Binding) -> Iterator[Diagnostic]:
    for name, line in entry.lines.items():
        if name in COMMON and not entry.settings[name].input:
            message = f"`{name}` belongs to the whole {entry.kind.topic}, and not to an entry"
            yield Diagnostic("unknown-input", message, line.name)


def _count_lines(entry: Binding, input_: Input) -> None:
    """Turn `25 APFSDS, 12 HEAT` into those lines of the design that another input names."""
    setting, source = entry.settings.get(input_.name), entry.settings.get(input_.form.kinds[0])
    if not (setting and isinstance(setting.value, tuple)):
        return
    try:
        if not (source and isinstance(source.value, Facts)):
            raise DiagnosticError()
        design, counted = source.value.design, dict[int, Counted]()
        for place, (number, name) in enumerate(setting.value):
            line = _line_named(design, name) if name else 0
            if line is None or line in counted:
                item = parse_counts(entry.lines[input_.name].value)[place].name
                assert item
                raise _unfired(design, item) if line is None else _counted_twice(item)
            counted[line] = Counted(design, line, number)
        entry.settings[input_.name] = Setting(input_.name, input_, list(counted.values()))
    except DiagnosticError as error:
        del entry.settings[input_.name], entry.lines[input_.name]
        entry.spoiled.add(input_.name)
        entry.problems += error.diagnostics


def _row_named(design: Design, name: str) -> str | None:
    choice = design.program.lines and design.program.lines.form.choice
    row = find_row(choice, name, ()) if choice else None
    return choice.names[row] if choice and row is not None else None


def _line_named(design: Design, name: str) -> int | None:
    rounds, row = design.rounds, _row_named(design, name)
    return rounds.index(row) if row in rounds else None


def _unfired(design: Design, item: Item) -> DiagnosticError:
    title = f'"{excerpt(design.name)}"'
    if not (lines := design.program.lines):
        message = f"{title} is a {design.kind}, whose rounds have no names"
        return error_at("unknown-value", message, item.span, "write the number alone")
    hint: Hint = f"it fires {listing(design.rounds)}"
    if row := _row_named(design, item.text):
        hint = f"{hint}; to fire {row}, it needs that in its `{lines.name}`"
    elif match := closest(item.text, design.rounds):
        hint = suggest(item.span, match)
    return error_at(
        "unknown-value", f"{title} does not fire `{excerpt(item.text)}`", item.span, hint
    )


def _counted_twice(item: Item) -> DiagnosticError:
    message = f"`{excerpt(item.text)}` is listed twice"
    return error_at("repeated-value", message, item.span, "add the two counts together")
