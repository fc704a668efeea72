"""Shorthand for writing designs in tests."""

import json
from pathlib import Path

import pytest

import vdesign

ROOT = Path(__file__).parent.parent
SPECS = ROOT / "specs"

_UNITS = {
    "acceleration": "G",
    "bore": "mm",
    "detonation_weight": "lb",
    "diameter": "mm",
    "flow": "gal/s",
    "hose": "yd",
    "jet_power": "kW",
    "max_load": "lb",
    "motor_weight": "lb",
    "output": "kJ",
    "radius": "yd",
    "range": "yd",
    "speed": "yd/s",
    "submunition_motor": "lb",
    "thrust": "lb",
    "warhead_diameter": "mm",
    "yield": "kT",
    "dose_cost": "$",
}


def cases(name):
    return json.loads((ROOT / "tests/cases" / f"{name}.json").read_text(encoding="utf-8"))["cases"]


def source_of(spec, name="Test"):
    """The text of a design whose numbers are given bare, in the rules' own units."""
    lines, others = [], ""
    for field, value in spec.items():
        if isinstance(value, dict):
            others, value = source_of(value, "Round"), '"Round"'
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        elif not isinstance(value, str):
            value = f"{value} {_UNITS.get(field, '')}"
        if field != "kind":
            lines.append(f"  {field}: {value}\n")
    return f'{spec["kind"]} "{name}" {{\n{"".join(lines)}}}\n{others}'


def build_case(case):
    return vdesign.build(
        source_of(case["spec"]),
        rulebook=case["rulebook"],
        with_patches=case.get("with", ()),
        without_patches=case.get("without", ()),
    )


def design(source, **choice):
    """The last design of a text that must have no problems."""
    result = vdesign.build(source, **choice)
    assert [problem.message for problem in result.diagnostics] == []
    return result.designs[-1]


def problem(source, **choice):
    """The one diagnostic of a text with one mistake."""
    (only,) = vdesign.build(source, **choice).diagnostics
    return only


def gun(extra="", **inputs):
    """A TL7 rifle, with some inputs changed, and those set to None left out."""
    fields = {"tl": 7, "bore": "9 mm", "technology": "rifled", "action": "breechloader"} | inputs
    lines = "".join(f"  {name}: {value}\n" for name, value in fields.items() if value is not None)
    return f'gun "Test" {{\n{lines}  {extra}\n}}\n'


def approximately(figures, rel=1e-6):
    return {
        name: pytest.approx(value, rel=rel, abs=1e-12) if isinstance(value, int | float) else value
        for name, value in figures.items()
    }
