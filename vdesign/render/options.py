"""What the caller may choose about a document."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Layout = Literal["sheet", "cards", "catalog"]
Paper = Literal["letter", "a4"]

LAYOUTS = get_args(Layout)
PAPERS = get_args(Paper)
FOURTH_EDITION = "fourth-edition"  # the patch that converts


class Options(NamedTuple):
    layout: Layout = "sheet"
    paper: Paper = "letter"
    title: str = "Armory"
    working: bool = False
    metric: bool = False


def title_of(paths: Sequence[str]) -> str:
    """`heavy-weapons.wpn` is "Heavy weapons"."""
    stem = Path(paths[0]).stem if len(paths) == 1 else ""
    words = stem.replace("-", " ").replace("_", " ").strip(" .")
    return words[:1].upper() + words[1:] or Options().title
