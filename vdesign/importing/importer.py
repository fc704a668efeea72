"""Import some documents under one choice of rules, giving the text of a .wpn file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError, error_at
from vdesign.base.host import file_error
from vdesign.base.names import did_you_mean, excerpt, key, listing, title_key
from vdesign.base.source import Source, Span
from vdesign.catalog.catalog import Catalog, Progress
from vdesign.catalog.modules import Loader, Overrides
from vdesign.design.results import Design
from vdesign.editing.formatter import formatted
from vdesign.games import GAMES
from vdesign.importing.documents import open_document
from vdesign.importing.fitting import Fit, Fitter
from vdesign.importing.grids import Snippet, too_many_rows
from vdesign.importing.interpreting import Claim, Interpretation
from vdesign.importing.records import (
    KIND,
    TL,
    Glossary,
    Label,
    Labelled,
    Record,
    prose_record,
    table_records,
)
from vdesign.importing.wording import Wording
from vdesign.syntax.parsers import quote

# With fewer figures than this, designs of several kinds would print them.
_TELLING_FIGURES = 5
_MOST_LISTED = 30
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
        self._fitters = {
            key(draft.kind): Fitter(catalog.binder(draft), draft, self._referenced)
            for draft in self._module.file.drafts
            if not catalog.kind(draft).entries
        }
        self._wordings = {name: Wording(each.binder.kind) for name, each in self._fitters.items()}
        self._glossary = Glossary([each.kind for each in self._wordings.values()])
        self._designs: dict[str, Design] = {}

    def read(self, documents: Iterable[tuple[str, bytes]]) -> tuple[list[Record], list[Diagnostic]]:
        records, problems = list[Record](), list[Diagnostic]()
        for path, data in documents:
            try:
                records += self._records(path, data, problems)
            except DiagnosticError as error:
                problems += error.diagnostics
        return records, problems

    def _records(self, path: str, data: bytes, warnings: list[Diagnostic]) -> list[Record]:
        """A sheet with no table is an error only if the whole document has none."""
        records, headless = list[Record](), list[Diagnostic]()
        for part in filter(None, open_document(path, data, self._glossary.score)):
            if isinstance(part, Snippet):
                records.append(prose_record(part, self._glossary))
                continue
            try:
                records += table_records(part, self._glossary)
            except DiagnosticError as error:
                headless += error.diagnostics
        asides = [each.name for each in records if each.is_aside]
        records = [each for each in records if not each.is_aside]
        if not records:
            empty = file_error(path, "empty-file", "this has no weapons in it")
            raise DiagnosticError(*headless) if headless else empty
        if len(records) > limits.IMPORT_ROWS:
            raise too_many_rows(path)
        warnings += (evolve(each, severity="warning") for each in headless)
        warnings += [_left_out(asides)] if asides else []
        return records

    def run(
        self, records: Sequence[Record], kind: str | None, tl: int | None, progress: Progress | None
    ) -> Imported:
        if kind and key(kind) not in self._fitters:
            raise UsageError(
                f"there is no kind `{excerpt(kind)}`; {did_you_mean(kind, self._fitters)}"
            )
        problems: list[Diagnostic] = []
        readings: dict[int, list[Interpretation]] = {}
        for place, record in enumerate(_distinct(records)):
            try:
                readings[place] = self._interpretations(record, kind, tl)
            except DiagnosticError as error:
                problems += (
                    evolve(each, design=record.name.text or None) for each in error.diagnostics
                )
        names = _names(readings, problems)
        fits: dict[int, Fit] = {}
        # A launcher waits for the missile that it names.
        order = sorted(readings, key=lambda place: _refers(readings[place][0]))
        for done, place in enumerate(order):
            if progress:
                progress("Importing", done, len(order))
            try:
                fit = self._best(readings[place])
            except DiagnosticError as error:
                problems += (evolve(each, design=names[place]) for each in error.diagnostics)
                continue
            problems += fit.diagnostics(names[place])
            if fit.design and not any(each.severity == "error" for each in fit.source.problems):
                fits[place] = fit
                self._designs[title_key(names[place])] = fit.design
        if progress:
            progress("Importing", len(order), len(order))
        texts = [fits[place].text(names[place]) for place in sorted(fits)]
        module = self._catalog.loader.add(Source(self._path, "\n".join([self._header, *texts])))
        text = formatted(self._catalog, module) if texts else ""
        problems.sort(key=lambda each: (each.file or "", each.span.start if each.span else 0))
        return Imported(text, self._catalog.all_designs(module.file.drafts), problems)

    def _interpretations(
        self, record: Record, kind: str | None, tl: int | None
    ) -> list[Interpretation]:
        """As each of the kinds that suit it best."""
        if record.problems:
            raise DiagnosticError(*record.problems)
        stated = record.get(KIND)
        if stated and key(stated.text) not in self._wordings:
            meant = [
                name for name, each in self._wordings.items() if each.read(stated.text).names_kind
            ]
            if len(meant) != 1:
                message = f"there is no kind `{excerpt(stated.text)}`"
                raise error_at(
                    "unknown-kind", message, stated.span, did_you_mean(stated.text, self._wordings)
                )
            kind = meant[0]
        elif stated:
            kind = stated.text
        wordings = [self._wordings[key(kind)]] if kind else self._wordings.values()
        readings = [Interpretation(each, record) for each in wordings]
        most = max(each.evidence for each in readings)
        if most <= 0:
            message = "nothing here names an input or a stat"
            raise error_at(
                "import-unread",
                message,
                record.name.span,
                "describe a weapon, as in `20mm gatling, TL8`",
            )
        readings = [each for each in readings if each.evidence == most]
        for each in readings:
            if (
                tl is not None
                and (input_ := each.wording.kind.input_named.get(TL))
                and input_.name not in each.implied
            ):
                each.given.setdefault(
                    input_.name, Claim(input_, (str(tl),), Labelled(Label("", ""), record.name))
                )
        return readings

    def _best(self, readings: list[Interpretation]) -> Fit:
        """Where the words and headings suit several kinds, the figures may tell."""
        figures = len(readings[0].figures[0])
        fits: list[Fit] = []
        for each in readings if len(readings) == 1 or figures >= _TELLING_FIGURES else ():
            fits.append(self._fitters[key(each.wording.kind.name)].fit(each))
            if fits[-1].design and len(fits[-1].missed) * _TELLING_FIGURES <= figures:
                break
        best = min(fits, key=lambda fit: fit.faults, default=None)
        if best and (len(readings) == 1 or not best.design or 2 * len(best.missed) < figures):
            return best
        kinds = listing((each.wording.kind.name for each in readings), "or")
        hint = "say which with --kind, or in a column headed Kind"
        raise error_at(
            "unknown-kind", f"this could be a {kinds}", readings[0].record.name.span, hint
        )

    def _referenced(self, name: str, span: Span, kinds: tuple[str, ...]) -> Design:
        """A design of an earlier row, or else of the imported files."""
        design = self._designs.get(title_key(name))
        if not design and (
            drafts := [d for each in self._module.imports for d in each.named(name)]
        ):
            design = self._catalog.design(drafts[0])
        # Only a design that rules work out has facts to lend.
        if not design or design.card or (kinds and key(design.kind) not in map(key, kinds)):
            message = f'there is no legal {listing(kinds or ["design"], "or")} "{excerpt(name)}"'
            raise error_at(
                "unknown-design",
                message,
                span,
                "give it a row, or add its .wpn file to the sources",
            )
        return design


def _left_out(asides: list[Snippet]) -> Diagnostic:
    """One warning for them all, in case one is a weapon whose figures are still to come."""
    rows = [f"`{excerpt(each.text)}`" for each in asides[:_MOST_LISTED]]
    rows += [f"{more:,} more"] if (more := len(asides) - len(rows)) else []
    message = f"taken for subheadings, notes or totals, and left out: {listing(rows)}"
    return Diagnostic("import-left-out", message, asides[0].span, severity="warning")


def _refers(reading: Interpretation) -> bool:
    return any(each.name in reading.given for each in reading.wording.kind.references)


def _distinct(records: Sequence[Record]) -> Iterator[Record]:
    """An export prints a missile again under each launcher that fires it."""
    seen = set[object]()
    for record in records:
        cells = (record.name.text, *((h.key, e.text) for row in record.rows for h, e in row))
        if not (record.is_export and cells in seen):
            yield record
        seen.add(cells)


def _names(readings: dict[int, list[Interpretation]], problems: list[Diagnostic]) -> dict[int, str]:
    """No two designs of a file may share a name."""
    names, taken, repeats = {}, set[str](), Counter[str]()
    for place, (reading, *_) in readings.items():
        entry = reading.record.name
        name = stem = entry.text[:_LONGEST_NAME].strip() or f"Row {entry.span.line}"
        while title_key(name) in taken:
            repeats[stem] += 1
            name = f"{stem} ({repeats[stem] + 1})"
        if name != stem:
            message = f'an earlier row has this name, so this one is called "{excerpt(name)}"'
            problems.append(Diagnostic("repeated-name", message, entry.span, severity="warning"))
        taken.add(title_key(name))
        names[place] = name
    return names
