"""A user's own Jinja template, run in the sandbox over plain data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath
from traceback import extract_tb
from typing import Any

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from vdesign.base.diagnostics import DiagnosticError, UsageError, error_at
from vdesign.base.source import Source, Span
from vdesign.design.results import Design
from vdesign.render.data import Flattener
from vdesign.render.formats import Options

_MARKUP = re.compile(r"\.(x?html?|xml|svg)(\.|$)", re.IGNORECASE)
_TEMPLATE = "<template>"  # Jinja's file name for the frames of a template's code
_LARGEST = 1_000_000  # digits of a power, or length of a repetition
_MOST_CHARACTERS = 256 * 2**20


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        size = 0
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            size = left.bit_length() * right
        for items, times in ((left, right), (right, left)):
            if isinstance(items, Sequence) and isinstance(times, int):
                size = len(items) * times
        if size > _LARGEST:
            raise SecurityError(f"the result of this {operator} is too large")
        return super().call_binop(context, operator, left, right)


def render_custom(designs: Sequence[Design], options: Options) -> str:
    """Text is escaped if the template or the output is named as HTML or XML."""
    if not (template := options.template):
        raise UsageError("this format needs a template")
    output = PurePath(options.output).name
    data = Flattener().handout(designs, options)
    sandbox = _Sandbox(
        loader=jinja2.DictLoader({}),
        autoescape=bool(_MARKUP.search(template.path) or _MARKUP.search(output)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    pieces, length = [], 0
    try:
        for piece in sandbox.from_string(template.text).generate(data):
            pieces.append(piece)
            if (length := length + len(piece)) > _MOST_CHARACTERS:
                raise SecurityError(f"it prints more than {_MOST_CHARACTERS // 2**20} MB")
    except Exception as error:  # A template can divide by zero, recurse, and all the rest.
        raise _located(template, error) from None
    return "".join(pieces)


def _located(template: Source, error: Exception) -> DiagnosticError:
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename == _TEMPLATE]
    number = (frames[-1].lineno if frames else None) or 1
    message = str(error) or type(error).__name__
    hint = "docs/templates.md lists the data that a template can use"
    if isinstance(error, jinja2.TemplateSyntaxError):
        number, message, hint = error.lineno, error.message or "", "see Jinja's template syntax"
    elif isinstance(error, jinja2.TemplateNotFound):
        message, hint = "it cannot read other files", "put everything in this one"
    *before, line = template.text.split("\n")[:number]
    start = sum(len(each) + 1 for each in before)
    span = Span(template, start, start + len(line.rstrip()))
    return error_at("template", f"this template fails: {message}", span, hint)
