from __future__ import annotations

import sys
from pathlib import Path

import click

from vdesign.api import Overrides
from vdesign.api.importing import import_designs
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import STDIN
from vdesign.cli.common import Console, complain, rule_options, save
from vdesign.cli.progress import ProgressBar


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--kind", help="The kind of weapon, where a row does not say.")
@click.option("--tl", type=int, metavar="N", help="The tech level, where a row does not say.")
@click.option("-o", "--output", type=Path, metavar="FILE.wpn", help="Write to this new file.")
@rule_options
def command(
    sources: list[str], kind: str | None, tl: int | None, output: Path | None, overrides: Overrides
) -> None:
    """Turn spreadsheets, stat lines and descriptions into designs.

    A source is a .csv, .tsv, .xlsx, .ods, .md or .txt file, or `-`. Inputs that a row leaves out
    are recovered from its figures. Add a .wpn file to use its house rules.
    """
    if output and output.suffix.lower() == ".wpn" and Console().exists(str(output)):
        raise UsageError(f"{output} will not be overwritten; delete it, or use another name")
    imported = import_designs(
        *(Path(STDIN if each == "-" else each) for each in sources),
        kind=kind,
        tl=tl,
        rulebook=overrides.rulebook,
        with_patches=[each.patch for each in overrides.switches if each.on],
        without_patches=[each.patch for each in overrides.switches if not each.on],
        saved_as=output or "imported.wpn",
        host=Console(),
        progress=ProgressBar("designs"),
    )
    complain(imported.diagnostics)
    if imported.text:
        save(output or Path("-"), imported.text.encode(), sources)
    sys.exit(0 if imported.ok else 1)
