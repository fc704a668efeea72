"""Import some documents under one choice of rules, giving the text of a .wpn file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Problems, UsageError, error_at
from vdesign.base.names import did_you_mean, excerpt, key, listing, title_key
from vdesign.base.source import Source, Span
from vdesign.catalog.catalog import Catalog, Progress
from vdesign.catalog.modules import Loader, Overrides
from vdesign.design.results import Design
from vdesign.editing.formatter import formatted
from vdesign.games import GAMES
from vdesign.importing.fitting import Fit, Fitter
from vdesign.importing.interpreting import Claim, Interpretation
from vdesign.importing.records import KIND, TL, Record, RecordReader
from vdesign.importing.wording import Wording
from vdesign.syntax.parsers import quote

# With fewer figures than this, designs of several kinds would print them.
_TELLING_FIGURES = 5
_LONGEST_NAME = limits.NAME_LENGTH - len(" (20000)")


@frozen
class Imported:
    text: str  # formatted, and empty if no row gives a design
    designs: list[Design]
    diagnostics: list[Diagnostic]

    @property
    def ok(self) -> bool:
        return all(each.severity != "error" for each in self.diagnostics)


class Importer:
    """`path` is where the text will be saved, and `imports` are relative to it."""

    def __init__(
        self, loader: Loader, choice: Overrides, path: str, imports: Sequence[str]
    ) -> None:
        game = next((name for name in GAMES if key(name) == key(choice.rulebook or "")), None)
        if game and choice.switches:
            raise UsageError(f"patches are for GURPS, and {game} is another game")
        self._path = path
        self._catalog = catalog = Catalog(loader.under(Overrides() if game else choice))
        lines = [f"import {quote(each)}\n" for each in imports]
        module = catalog.loader.add(
            Source(path, "".join(lines) + f"rulebook {game}\n" * bool(game))
        )
        rules, names = catalog.rulebook(module), catalog.kinds(module)
        if not names:
            raise DiagnosticError(*catalog.diagnostics)
        lines.append(f"rulebook {rules.name if rules else game}\n")
        lines += (f"{'with' if each.on else 'without'} {each.patch}\n" for each in choice.switches)
        self._header = "".join(lines)
        blanks = "".join(f"{'-'.join(name.split())} {quote(name)} {{}}\n" for name in names)
        self._module = catalog.loader.add(Source(path, self._header + blanks))
        drafts = self._module.file.drafts
        self._blanks = {key(each.kind): each for each in drafts if not catalog.kind(each).entries}
        self._wordings = {name: Wording(catalog.kind(each)) for name, each in self._blanks.items()}
        self._reader = RecordReader([each.kind for each in self._wordings.values()])
        self._designs: dict[str, Design] = {}

    def read(self, documents: Iterable[tuple[str, bytes]]) -> tuple[list[Record], list[Diagnostic]]:
        records, problems = list[Record](), Problems()
        for path, data in documents:
            with problems:
                records += self._reader.read(path, data, problems)
        return records, problems

    def run(
        self, records: Sequence[Record], kind: str | None, tl: int | None, progress: Progress | None
    ) -> Imported:
        if kind and key(kind) not in self._wordings:
            hint = did_you_mean(kind, self._wordings)
            raise UsageError(f"there is no kind `{excerpt(kind)}`; {hint}")
        problems: list[Diagnostic] = []
        readings: list[list[Interpretation]] = []
        for record in _distinct(records):
            try:
                readings.append(self._interpretations(record, kind, tl))
            except DiagnosticError as error:
                problems += (evolve(e, design=record.name.text or None) for e in error.diagnostics)
        names = _names([each[0].record for each in readings], problems)
        named = dict(zip(names, readings, strict=True))
        texts: dict[str, str] = {}
        # A launcher waits for the missile that it names.
        for done, name in enumerate(sorted(named, key=lambda name: _refers(named[name][0]))):
            if progress:
                progress("Importing", done, len(named))
            try:
                fit = self._best(named[name])
            except DiagnosticError as error:
                problems += (evolve(each, design=name) for each in error.diagnostics)
                continue
            problems += fit.diagnostics(name)
            if fit.design and not any(each.severity == "error" for each in fit.source.problems):
                texts[name], self._designs[title_key(name)] = fit.text(name), fit.design
        if progress:
            progress("Importing", len(named), len(named))
        blocks = [self._header, *(texts[name] for name in named if name in texts)]
        module = self._catalog.loader.add(Source(self._path, "\n".join(blocks)))
        text = formatted(self._catalog, module) if texts else ""
        problems.sort(key=lambda each: (each.file or "", each.span.start if each.span else 0))
        return Imported(text, self._catalog.all_designs(module.file.drafts), problems)

    def _interpretations(
        self, record: Record, kind: str | None, tl: int | None
    ) -> list[Interpretation]:
        """Read a record as each of the kinds that suit it best."""
        if record.problems:
            raise DiagnosticError(*record.problems)
        if stated := record.get(KIND):
            kind = self._kind_named(stated.text, stated.span)
        wordings = [self._wordings[key(kind)]] if kind else self._wordings.values()
        readings = [Interpretation(each, record) for each in wordings]
        if (most := max(each.evidence for each in readings)) <= 0:
            message = "nothing here names an input or a stat"
            hint = "describe a weapon, as in `20mm gatling, TL8`"
            raise error_at("import-unread", message, record.name.span, hint)
        for each in readings if tl is not None else ():
            if (input_ := each.kind.input_named.get(TL)) and input_.name not in each.implied:
                each.given.setdefault(input_.name, Claim(input_, (str(tl),), record.name))
        return [each for each in readings if each.evidence == most]

    def _kind_named(self, text: str, span: Span) -> str:
        """By its own name, or by a word such as `rifle` that only one kind knows."""
        if key(text) in self._wordings:
            return text
        meant = [name for name, each in self._wordings.items() if each.read(text).names_kind]
        if len(meant) != 1:
            message = f"there is no kind `{excerpt(text)}`"
            raise error_at("unknown-kind", message, span, did_you_mean(text, self._wordings))
        return meant[0]

    def _best(self, readings: list[Interpretation]) -> Fit:
        """Where the words and headings suit several kinds, the figures may tell which it is."""
        figures, fits = len(readings[0].figures[0]), list[Fit]()
        for each in readings if len(readings) == 1 or figures >= _TELLING_FIGURES else ():
            blank = self._blanks[key(each.kind.name)]
            fits.append(Fitter(each, self._catalog.binder(blank), blank, self._referenced).fit())
            if fits[-1].design and len(fits[-1].missed) * _TELLING_FIGURES <= figures:
                break
        best = min(fits, key=lambda fit: fit.faults, default=None)
        if best and (len(readings) == 1 or not best.design or 2 * len(best.missed) < figures):
            return best
        message = f"this could be a {listing((each.kind.name for each in readings), 'or')}"
        hint = "say which with --kind, or in a column headed Kind"
        raise error_at("unknown-kind", message, readings[0].record.name.span, hint)

    def _referenced(self, name: str, span: Span, kinds: tuple[str, ...]) -> Design:
        """A design of an earlier row, or else of the imported files."""
        drafts = (draft for module in self._module.imports for draft in module.named(name))
        design = self._designs.get(title_key(name)) or next(map(self._catalog.design, drafts), None)
        # Only a design that rules work out has facts to lend.
        if not (design and design.program.has_rules) or (
            kinds and key(design.kind) not in map(key, kinds)
        ):
            message = f'there is no legal {listing(kinds or ["design"], "or")} "{excerpt(name)}"'
            hint = "give it a row, or add its .wpn file to the sources"
            raise error_at("unknown-design", message, span, hint)
        return design


def _refers(reading: Interpretation) -> bool:
    return any(each.name in reading.given for each in reading.kind.references)


def _distinct(records: Sequence[Record]) -> Iterator[Record]:
    """An export prints a missile again under each launcher that fires it."""
    seen = set[object]()
    for record in records:
        cells = (record.name.text, *((c.key, c.text) for row in record.rows for c in row))
        if not (record.is_export and cells in seen):
            yield record
        seen.add(cells)


def _names(records: Iterable[Record], problems: list[Diagnostic]) -> Iterator[str]:
    """No two designs of a file may share a name."""
    taken, repeats = set[str](), Counter[str]()
    for cell in (record.name for record in records):
        name = stem = cell.text[:_LONGEST_NAME].strip() or f"Row {cell.span.line}"
        while title_key(name) in taken:
            repeats[stem] += 1
            name = f"{stem} ({repeats[stem] + 1})"
        if name != stem:
            message = f'an earlier row has this name, so this one is called "{excerpt(name)}"'
            problems.append(Diagnostic("repeated-name", message, cell.span, severity="warning"))
        taken.add(title_key(name))
        yield name
