"""Publish a campaign as a static site."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from attrs import evolve

from vdesign.api import load
from vdesign.api.campaign import RULES
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import Place, relative
from vdesign.campaign.check import check
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.catalog.secrets import players_text, secret_drafts
from vdesign.design.results import Result
from vdesign.design.settings import IMAGE
from vdesign.render.formats import title_of
from vdesign.site import publication
from vdesign.site.pages import pages
from vdesign.site.runtime import runtime


def publish(
    path: Place,
    output: Place,
    *,
    enforce: Place | None = None,
    title: str | None = None,
    announce: Callable[[str], None] = lambda step: None,
) -> Result:
    """Write the site of a folder or a file, if the result is `ok`. Secrets are left out.

    Players are held to the house rules in `enforce`: by default the campaign's, if it has one set.
    `announce` is told of each slow step. If Pyodide cannot be had, or `output` holds anything but
    an earlier site, this raises `UsageError`.
    """
    path, output = Path(path), Path(output)
    publication.check_replaceable(output)
    catalog = load([path])
    result = catalog.build()
    rules = os.fspath(enforce) if enforce else _house_file(path, catalog)
    if result.ok and rules:
        result = evolve(result, diagnostics=check(catalog, rules, False, False).diagnostics)
    if not result.ok:
        return result
    house = catalog.loader.open(rules) if rules else None
    secret = secret_drafts(catalog.loader.modules.values(), as_text=True)
    wanted = [each for each in catalog.roots if not secret.issuperset(each.file.drafts)]
    places = _places([*wanted, *filter(None, [house])], path)
    # Pictures are on the pages. A browser's Python has no library to read them.
    sources = {
        place: players_text(module, secret, [IMAGE]).encode(errors="replace")
        for module, place in places.items()
    }
    followed = (catalog.rulebook(each) for each in places if each.file.drafts or each is house)
    rulebooks = {each.title: each for each in followed if each}.values()
    name = title or title_of([str(path.resolve())])
    files = publication.site_files(
        pages(result.designs, rulebooks, name),
        sources,
        places[house] if house else None,
        runtime(announce),
    )
    publication.replace_folder(output, files)
    return result


def _house_file(path: Path, catalog: Catalog) -> str | None:
    """The file of house rules that `init` writes, or else the only file of rulebooks in use."""
    if catalog.loader.host.exists(str(path / RULES)):
        return str(path / RULES)
    modules = catalog.loader.modules.values()
    homes = [each for each in modules if each.rulebook_names]
    followers = [each for each in modules if each.file.drafts and catalog.rulebook(each)]
    if len(homes) == 1 and all(each.rulebook_name in homes[0].rulebook_names for each in followers):
        return homes[0].file.source.path
    return None


def _places(wanted: list[Module], path: Path) -> dict[Module, str]:
    """Some files and all that they import, each with its path from the folder that holds them."""
    modules = dict.fromkeys([*wanted, *(seen for each in wanted for seen in each.visible)])
    paths = {each: Path(each.file.source.path).absolute() for each in modules}
    folders = [path.absolute()] * path.is_dir() + [each.parent for each in paths.values()]
    try:
        top = os.path.commonpath(list(map(os.path.normpath, folders or [path.absolute().parent])))
    except ValueError:
        raise UsageError("a site's files must all be on one drive") from None
    return {module: relative(each, top) for module, each in paths.items()}
