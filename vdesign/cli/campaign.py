"""The commands that look after a campaign's files, and publish them."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

import vdesign
from vdesign.api import campaign
from vdesign.api.campaign import RULES, SOURCE, WORKFLOW
from vdesign.api.printing import report
from vdesign.base.host import LOCK, STDIN, portable
from vdesign.cli.common import Console, complain, format_option, paths_argument, setup_options
from vdesign.render.diagnostics import counted
from vdesign.render.formats import Options
from vdesign.render.terminal import printable, wants_color


@click.command
@click.argument(
    "folder", metavar="DIR", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--source",
    metavar="URL",
    help="Where the workflow's pip gets vdesign. By default, the address that it came from.",
)
def init(folder: Path, source: str | None) -> None:
    """Start a campaign: house rules, weapons, a lock, a workflow and pre-commit hooks.

    A file that is already there is kept as it is.
    """
    created, source, locking = campaign.init(folder, source, Console())
    for path, is_new in created.items():
        click.echo(f"{'created' if is_new else 'kept   '} {printable(portable(path))}")
    if locking and not locking.ok:
        complain(locking.diagnostics)
        sys.exit(f"Mend these, then run `vdesign lock {printable(str(folder))}`.")
    click.echo(f"\nIn that folder, try `vdesign build .` and `vdesign check . --enforce {RULES}`.")
    click.echo("For CI, make it the top of a git repository.")
    if created[folder / WORKFLOW] and not source:
        click.echo(f"Then fill in {SOURCE} in {WORKFLOW}: where pip gets vdesign.")


@click.command
@paths_argument
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if a file would change.")
def fmt(paths: list[Path], check: bool) -> None:
    """Rewrite files in the canonical layout and spelling; `-` is formatted to standard output."""
    done = campaign.format_files(*paths, rewrite=not check, host=Console())
    for path in done.untidy:
        if check or path != STDIN:
            print("would format" if check else "formatted", printable(path))
    if not check:
        sys.stdout.write(done.texts.get(STDIN, ""))
    complain(done.diagnostics)
    failed = any(each.severity == "error" for each in done.diagnostics)
    sys.exit(1 if failed or (check and done.untidy) else 0)


@click.command
@paths_argument
@format_option(
    "check", default="text", help="github gives annotations, and sarif is for code scanning."
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--enforce", metavar="FILE", help="Hold every design to the rulebook in this file.")
@click.option("--locked", is_flag=True, help="Fail if any design is not in a vdesign.lock.")
@click.option("--no-lock", is_flag=True, help="Do not compare figures with vdesign.lock.")
@setup_options
def check(paths: list[Path], format_: str, strict: bool, no_lock: bool, **options: Any) -> None:
    """Report every problem in some files or folders, and any figure that differs from the lock."""
    result = campaign.check(*paths, lock=not no_lock, **options)
    style = Options(color=wants_color(sys.stdout))
    sys.stdout.buffer.write(report("check", format_, result, style))
    sys.exit(1 if (result.diagnostics if strict else not result.ok) else 0)


@click.command
@click.argument("folder", metavar="DIR", default=".")
@click.option("--force", is_flag=True, help="Replace a lock file that is damaged, or newer.")
@setup_options
def lock(folder: str, **options: Any) -> None:
    """Record what a folder's sheets say in DIR/vdesign.lock, for `check` to hold them to."""
    result = campaign.lock(folder, **options)
    complain(result.diagnostics)
    path = printable(portable(Path(folder, LOCK)))
    if not result.ok:
        sys.exit(f"{path} was not written.")
    click.echo(f"Locked {counted(len(result.designs), 'design')} in {path}.")


@click.command
@paths_argument
@click.option(
    "--from", "before", metavar="RULES", help="The old rules. By default, the files' own."
)
@click.option("--to", "after", metavar="RULES", help="The new rules. By default, the files' own.")
@click.option("--lock", metavar="FILE", help="Compare with this copy of the lock file.")
@format_option("diff", default="text")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@setup_options
def diff(paths: list[Path], format_: str, exit_code: bool, **options: Any) -> None:
    """Show what a change of rules does to some designs, and which patch does it.

    RULES is a rulebook and any switches, as in "lloyd without gatling-rof". --rulebook, --with
    and --without are added to the new rules. With no rules named, compare with vdesign.lock.
    """
    found = campaign.diff(*paths, **options)
    if format_ != "json":
        complain(found.diagnostics)
    if format_ == "json" or found.ok or found.designs or found.unchanged:
        sys.stdout.buffer.write(report("diff", format_, found))
    sys.exit(1 if not found.ok or (exit_code and found.differs) else 0)


@click.command
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder to write: a new one, or an earlier site.",
)
@click.option("--title", help="The catalog's title. Default: from the folder's name.")
@click.option("--enforce", metavar="FILE", help="The house rules. Default: the campaign's.")
def site(path: Path, output: Path, title: str | None, enforce: str | None) -> None:
    """Publish a campaign as static files: its catalog, and a workbench that needs no install."""

    def announce(step: str) -> None:
        click.echo(f"{step}, once...", err=True)

    result = vdesign.publish(path, output, enforce=enforce, title=title, announce=announce)
    complain(result.diagnostics)
    folder = printable(str(output))
    if not result.ok:
        sys.exit(f"{folder} was not written.")
    if result.withheld:
        click.echo(f"Left out {counted(result.withheld, 'gm_only design')}.", err=True)
    click.echo(f"Published {counted(len(result.designs), 'design')} in {folder}.")
    click.echo(f'Put it on any web host, or try it with: python -m http.server -d "{folder}"')
