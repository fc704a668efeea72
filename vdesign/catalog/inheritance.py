"""Follow a chain of `like`, in GURPS or any other game."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from vdesign.base.diagnostics import error_at
from vdesign.base.names import excerpt
from vdesign.syntax.designs import Draft

T = TypeVar("T")


def inheritance(
    draft: Draft,
    model_of: Callable[[Draft], Draft],
    bound: dict[Draft, T],
    bind: Callable[[Draft, T | None], T],
) -> T | None:
    """The settings of the design that this one is like, if it is like any.

    Chains may be long, so there is no recursion, and `bound` keeps each link once it is read.
    """
    chain = {draft: None}
    while draft.like and (draft := model_of(draft)) not in bound:
        if draft in chain:
            message = f'"{excerpt(draft.name)}" is like itself, through `like`'
            raise error_at("cycle", message, draft.like)
        chain[draft] = None
    _, *models = chain
    base = None if draft in chain else bound[draft]
    for model in reversed(models):
        base = bound[model] = bind(model, base)
    return base
