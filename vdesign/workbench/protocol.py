"""What the page asks. It sends all its state each time, so the server keeps none."""

from __future__ import annotations

from typing import Any

from attrs import Factory, frozen

Json = dict[str, Any]


@frozen
class Edit:
    """One use of the form. `edits.py` says what each action makes of the other fields."""

    action: str
    design: int = 0
    name: str = ""
    value: str = ""
    values: list[str] = Factory(list)
    index: int = 0
    picks: dict[str, str] = Factory(dict)


@frozen
class Figure:
    stat: str
    line: int = 0
    part: str | None = None  # the name of a design that this one refers to


@frozen
class Question:
    path: str
    unsaved: dict[str, str] = Factory(dict)  # by path, the text of files not as they are saved
    design: int = 0
    line: int | None = None  # if given, the design on this line is meant
    edits: list[Edit] = Factory(list)
    figure: Figure | None = None


class Unanswerable(Exception):
    """The page shows this message instead of an answer."""
