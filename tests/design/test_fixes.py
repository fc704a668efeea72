"""Following a fix removes the problem that offered it."""

import random
import re

import pytest
from support import SPECS

import vdesign
from vdesign.base.source import Source
from vdesign.syntax.files import parse_file

LINE = re.compile(r"^  (\w+): ([^#\n]+)$", re.MULTILINE)


def plain_designs():
    for path in sorted([*SPECS.glob("armory/*.wpn"), *SPECS.glob("arsenal/*.wpn")]):
        text = path.read_text("utf-8")
        for draft in parse_file(Source("", text)).drafts:
            body = re.sub("  image:.*\n", "", text[draft.start : draft.end])
            if not draft.like and "missile:" not in body and LINE.search(body):
                yield body


def misspelled(word, chance):
    at = chance.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    return chance.choice(
        [head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:]]
    )


def slip(text, chance):
    """One of the usual mistakes, on one line."""
    line = chance.choice(list(LINE.finditer(text)))
    name, value = line.groups()
    figure, _, unit = value.partition(" ")
    typed = chance.choice(
        [
            f"{misspelled(name, chance)}: {value}",
            f"{name}: {misspelled(value, chance)}",
            f"{name}: {figure}",
            f"{name}: {unit or figure}",
            f"{name}: {value.lstrip('.')}",
            f"{name}: {figure}.000 {unit}",
            f"{name}: {figure}-{figure}0 {unit}",
            f"{name}: {figure}0..{value}",
            f"{name} {value}",
            f"{name} = {value}",
            f"{value} {name}",
            value,
            f"{line[0]}\n  {misspelled('expect', chance)} tl > 1",
            f"{line[0]}\n  expect {misspelled('damage', chance)} != none",
        ]
    )
    return f"{text[: line.start()]}  {typed}{text[line.end() :]}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_fix_removes_its_problem_and_can_be_read(seed):
    chance, designs, followed = random.Random(seed), list(plain_designs()), 0
    unreadable = {"syntax", "unknown-input", "unknown-unit", "unknown-stat", "repeated-input"}
    for _ in range(150):
        text = slip(chance.choice(designs), chance)
        before = vdesign.build(text).diagnostics
        for problem in before:
            for fix in problem.fixes:
                after = vdesign.build(fix.apply()).diagnostics
                followed += 1

                assert problem.message not in [each.message for each in after], text
                assert not unreadable & {each.code for each in after} - {
                    each.code for each in before if each != problem
                }, fix.apply()
    assert followed > 50
