"""Match a profile's lines, and those that it inherits, with its game's inputs."""

from __future__ import annotations

import re
from collections.abc import Callable

from attrs import Factory, define

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Hint, error_at
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.catalog.inheritance import inheritance
from vdesign.design.binding import (
    DESCRIPTION,
    TAGS,
    Setting,
    enter_lines,
    read_common,
    stray_name,
    unknown_hint,
)
from vdesign.games.fields import NOTES, Field
from vdesign.games.game import Game
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.values import parse_text

_OMITTED = object()  # the value of `FIELD: default`
_LATER_NAME = re.compile(r"[,\s](\w+)\s*:")


@define
class Entries:
    """What a profile states, by the name of the input, and the line that states each."""

    settings: dict[str, Setting] = Factory(dict)
    lines: dict[str, Line] = Factory(dict)
    spoiled: set[str] = Factory(set)  # given wrongly, so that nothing can be said of them
    problems: list[Diagnostic] = Factory(list)

    def stated(self) -> dict[str, object]:
        return {
            name: value
            for name, _, value in self.settings.values()
            if value is not _OMITTED and name not in (DESCRIPTION, TAGS)
        }


@define
class Binder:
    game: Game
    _read: dict[str, Setting] = Factory(dict)  # Catalogs repeat the same lines over and over.
    _models: dict[Draft, Entries] = Factory(dict)

    def bind(self, draft: Draft, model_of: Callable[[Draft], Draft]) -> Entries:
        return self._entries(draft, inheritance(draft, model_of, self._models, self._entries))

    def _entries(self, draft: Draft, base: Entries | None) -> Entries:
        entries = Entries()
        enter_lines(draft, entries, self._read, self._setting)
        for line in draft.strays:
            self._spoil_likeliest(stray_name(line), entries)
        if base:
            _inherit(entries, base)
        return entries

    def _setting(self, line: Line, entries: Entries) -> Setting | None:
        name, value = line.name, line.value
        field = self.game.field_named.get(key(name.text))
        try:
            if field:
                self._refuse_run_on(field, value, entries)
                reset = value.text.casefold().rstrip(",") == "default"
                setting = Setting(field.name, None, _OMITTED if reset else field.read(value))
            elif common := read_common(line):
                setting = common
            else:
                raise self._unknown(name, entries)
        except DiagnosticError as error:
            entries.problems += error.diagnostics
            entries.spoiled.update([field.name] if field else [])
            return None
        self._read[line.text] = setting
        return setting

    def _refuse_run_on(self, field: Field, value: Span, entries: Entries) -> None:
        """Free text would swallow the next input, in `special: Reliable, clip: 60`."""
        if field is NOTES or parse_text(value) != value.text:
            return
        later = (self.game.field_named.get(key(word)) for word in _LATER_NAME.findall(value.text))
        if swallowed := [each.name for each in later if each]:
            entries.spoiled.update(swallowed)
            hint = "put each input on its own line, or a `;` between them"
            raise error_at(
                "bad-value", f"`{field.name}` runs on into `{swallowed[0]}`", value, hint
            )

    def _unknown(self, name: Span, entries: Entries) -> DiagnosticError:
        game, is_stat = self.game, key(name.text) in map(key, self.game.stats)
        if key(name.text) == "name":
            hint: Hint = 'the name goes in the heading: profile "Name" {'
        else:
            match = None if is_stat else self._spoil_likeliest(name.text, entries)
            hint = unknown_hint(name, match, is_stat, game.name)
        message = f"{game.name} profiles have no input `{excerpt(name.text)}`"
        return error_at("unknown-input", message, name, hint)

    def _spoil_likeliest(self, written: str, entries: Entries) -> str | None:
        """Take a misspelled input as given wrongly rather than as missing too."""
        match = closest(written, [*(field.name for field in self.game.fields), DESCRIPTION, TAGS])
        entries.spoiled.update([match] if match else [])
        return match


def _inherit(entries: Entries, base: Entries) -> None:
    if spoiled := base.spoiled - entries.lines.keys():
        entries.spoiled |= spoiled
        entries.problems += base.problems
    for name, line in base.lines.items():
        if name != DESCRIPTION and name not in entries.lines:
            entries.settings[name], entries.lines[name] = base.settings[name], line
