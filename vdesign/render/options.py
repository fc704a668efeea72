"""What the caller may choose about a document."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

Layout = Literal["sheet", "cards", "catalog"]
Paper = Literal["letter", "a4"]

LAYOUTS = get_args(Layout)
PAPERS = get_args(Paper)


class Options(NamedTuple):
    layout: Layout = "sheet"
    paper: Paper = "letter"
    title: str = "Armory"
    working: bool = False
    metric: bool = False
