"""The benchmarks time real work. How long it takes is for them to say, not for a test."""

import sys

import pytest
from support import ROOT

import vdesign

sys.path.append(str(ROOT / "bench"))

import catalogs
import harness

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", catalogs.KINDS)
def test_generated_designs_are_legal(kind):
    result = vdesign.build(catalogs.catalog(kind, 300, seed=1))

    assert [problem.message for problem in result.diagnostics] == []
    assert [design.kind for design in result.designs] == [kind] * 300


def test_a_command_that_fails_is_not_timed(tmp_path):
    with pytest.raises(harness.Failure, match=r"missing\.wpn"):
        harness.Bench(tmp_path, seed=1).measure(harness.vdesign("build", "missing.wpn"))


def test_peak_memory_is_that_of_the_command_alone(tmp_path):
    def holding(megabytes):
        return harness.Command((sys.executable, "-c", f"b'x' * {megabytes} * 10**6"))

    large, small = harness.Bench(tmp_path, seed=1, runs=1).measure(holding(100), holding(1))

    assert small.megabytes < 30
    assert 100 < large.megabytes < 130
