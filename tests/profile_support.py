"""Shorthand for writing profiles in tests."""

from support import problem

import vdesign
from vdesign.render.text import render_text

# The least that is legal in each game.
BARE = {
    "d100": {"class": "basic", "range": "100m", "rof": "S/3/–", "damage": "1d10+3 E"},
    "sixth-world": {"damage": "4P"},
    "altwar": {"attack": "explosive", "damage": "5"},
}


def block(inputs, name="Test", extra=""):
    """A profile. Inputs set to None are left out, and `class_` stands for `class`."""
    given = {field.rstrip("_"): value for field, value in inputs.items()}
    lines = "".join(f"  {field}: {value}\n" for field, value in given.items() if value is not None)
    return f'profile "{name}" {{\n{lines}  {extra}\n}}\n'


def source(game, extra="", **inputs):
    return f"rulebook {game}\n{block(BARE[game] | inputs, extra=extra)}"


def built(game, **inputs):
    result = vdesign.build(source(game, **inputs))
    assert result.ok, [each.message for each in result.diagnostics]
    (profile,) = result.designs
    assert sorted(each.code for each in result.diagnostics) == sorted(
        profile.lines[0]["warning_ids"]
    )
    return profile


def line(game, **inputs):
    (only,) = built(game, **inputs).lines
    return only


def card(game, **inputs):
    """The text card, with single spaces."""
    return " ".join(render_text([built(game, **inputs)]).split())


def refused(game, field, **inputs):
    """The one error of a profile, which must name a field."""
    text = source(game, **inputs)
    error = problem(text)
    assert (error.severity, error.design, vdesign.build(text).designs) == ("error", "Test", [])
    assert f"`{field}`" in error.message
    return error


def column(rows, name):
    return [row[name] for row in rows]
