"""The examples of the manual are run, each page from top to bottom in a folder of its own.

```wpn NAME.wpn   is written to that file
```wpn            must pass `vdesign check`
```text NAME.csv  is written to that file
```wpn fragment   is skipped, as are all other languages
```console        each `$ vdesign` line is run, and must print the lines under it,
                  where a line `...` stands for any lines
```python         is executed, and sees the names that earlier blocks defined
"""

import re
import shlex
import shutil
from textwrap import dedent

import pytest
from support import ROOT, SPECS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *(`{3,})([^`\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


def trimmed(text):
    return "".join(f"{line.rstrip()}\n" for line in text.strip("\n").splitlines())


def matches(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line)
        for line in trimmed(shown).splitlines(keepends=True)
    )
    return re.fullmatch(pattern, trimmed(printed)) is not None


def run_console(block, run):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "vdesign", f"use an `sh` block for a command that is not run: {command}"
        done = run(*arguments)
        printed = done.stdout + done.stderr
        assert matches(shown, printed), f"$ {command}\nprints\n{printed}\nand not\n{shown}"
        assert done.returncode == 0 or shown.strip(), f"$ {command}\nfails without a word"


def run_page(text, run, write):
    names = {"__name__": "__main__"}
    for _, label, body in FENCE.findall(text):
        block = dedent(body)
        match label.split():
            case ["wpn", "fragment"]:
                pass
            case ["wpn" | "text", name]:
                write(name, block)
            case ["wpn"]:
                done = run("check", "-", stdin=block)
                assert done.returncode == 0, done.stdout + done.stderr
            case ["console"]:
                run_console(block, run)
            case ["python"]:
                exec(block, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work_as_shown(page, run, write, tmp_path, monkeypatch):
    shutil.copytree(SPECS, tmp_path / "specs")
    monkeypatch.chdir(tmp_path)

    run_page(page.read_text(encoding="utf-8"), run, write)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "page",
    [
        '```wpn\ngun "Unfinished" { tl: 7 }\n```',
        "```console\n$ vdesign --version\nvdesign 0.0.0\n```",
        "```console\n$ vdesign --version\n...\nmore\n```",
        "```console\n$ vdesign --version\n```",
        "- In a list:\n  ```python\n  assert 1 == 2\n  ```",
    ],
)
def test_a_wrong_example_is_caught(page, run, write):
    with pytest.raises(AssertionError):
        run_page(page, run, write)
