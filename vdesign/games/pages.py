"""What `vdesign rules` says of a game, and `vdesign explain` of a profile."""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.diagnostics import UsageError
from vdesign.base.names import did_you_mean, key
from vdesign.games.expectations import describe, flattened
from vdesign.games.fields import ALWAYS, Field
from vdesign.games.game import Game
from vdesign.games.profile import Profile
from vdesign.render.pages import Block, Heading, Listing, Verbatim


def game_page(game: Game) -> Iterator[Block]:
    yield Heading(f"{game.name}: {game.title}")
    yield f'Start the file with "rulebook {game.name}". Each design in it is a profile.'
    rows = [(each.name, " | ".join(each.examples), help_for(each)) for each in game.fields]
    yield Heading("Inputs", 2)
    yield Listing(("Input", "Write", "About"), [*rows])
    yield Heading("Figures", 2)
    yield Listing(("Figure", "How it is worked out"), [*game.stats.items()])
    yield f"Not in these rules: {game.left_out}."


def help_for(field: Field) -> str:
    parts = (
        field.about,
        field.required and f"needed by {field.required.words}",
        field.only not in (ALWAYS, field.required) and f"for {field.only.words}",
        field.default and f"by default {field.default}",
    )
    return "; ".join(part for part in parts if part)


def explanation(profile: Profile, stat: str | None) -> Iterator[Block]:
    """Where each input came from, and the rule behind one figure or behind all."""
    game, (line,) = profile.game, profile.lines
    field = game.field_named.get(key(stat or ""))
    wanted = key(field.name if field else stat or "")
    stats = [name for name in game.stats if key(name) == wanted]
    if stat and not (stats or field):
        hint = did_you_mean(stat, game.stats, f"`vdesign rules {game.name}` lists them")
        raise UsageError(f"a profile of {game.name} has no figure `{stat}`; {hint}")
    yield Heading(f"{profile.name} ({game.name})")
    inputs = profile.inputs.items()
    rows = [(name, describe(value), _origin(profile, name)) for name, value in inputs]
    yield Listing(("Input", "Value", "From"), [*rows])
    for name in stats if stat else [name for name in game.stats if line[name] not in (None, [])]:
        yield f"{name}: {game.stats[name]}"
        figures = flattened(line[name], name)
        yield Verbatim("\n".join(f"{path} = {describe(value)}" for path, value in figures))


def _origin(profile: Profile, name: str) -> str:
    if name in profile.from_design:
        return f'estimated from the GURPS design "{profile.evaluator.design}"'
    if line := profile.places.get(name):
        return f"{line.source.path}:{line.span.line}"
    return "the default"
