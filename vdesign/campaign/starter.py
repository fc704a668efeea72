"""The files of a new campaign."""

from __future__ import annotations

import json

from vdesign.base import resources

RULES = "house/rules.wpn"
WORKFLOW = ".github/workflows/weapons.yml"
SOURCE = "VDESIGN_SOURCE"

_TEMPLATES = {
    RULES: "rules.wpn",
    "weapons/examples.wpn": "examples.wpn",
    WORKFLOW: "workflow.yml",
    ".pre-commit-config.yaml": "pre-commit-config.yaml",
}


def starter_files(source: str) -> dict[str, str]:
    """The text of each, by its path. `source` is where the workflow gets vdesign."""
    folder = resources.folder("templates") / "campaign"
    texts = {path: (folder / name).read_text(encoding="utf-8") for path, name in _TEMPLATES.items()}
    texts[WORKFLOW] = texts[WORKFLOW].replace(f'{SOURCE}: ""', f"{SOURCE}: {json.dumps(source)}")
    return texts


def installed_from() -> str:
    """The address that this very version came from, if pip recorded one that CI could reach."""
    from importlib.metadata import distributions  # slow to import

    records = (each.read_text("direct_url.json") for each in distributions(name="vdesign"))
    record = json.loads(next(filter(None, records), "{}"))
    url: str = record.get("url", "")
    if not url.startswith("https://"):
        return ""
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url
