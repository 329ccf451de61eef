import json
import sys
from functools import partial

import pytest

import opspec
from opspec.commands import bench
from opspec_check.numerics.accumulator import MODES
from opspec_evidence.bench import _workloads, accumulators, evaluate, growth, memory
from opspec_evidence.bench._commands import Timed
from opspec_model.errors import InputError


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    """These tests are about the command, so the problems are small and no time is judged."""
    monkeypatch.setattr(accumulators, "MODES", MODES[:2])
    for module in (accumulators, memory):
        monkeypatch.setattr(module, "run", partial(module.run, size=(8, 32, 8)))


def test_json_holds_the_baselines_and_the_status_follows_the_targets(cli, monkeypatch):
    for target, status in ((0, 0), (10**9, 1)):
        monkeypatch.setattr(accumulators, "_SEQUENTIAL_TARGET", target)
        monkeypatch.setattr(accumulators, "_OTHER_TARGET", 0)
        monkeypatch.setattr(accumulators, "_BLAS_TARGET", 10**9)
        outcome = cli("bench", "accumulators", "--json")
        result = json.loads(outcome.out)["benchmarks"]["accumulators"]
        assert outcome.status == status
        assert result["identical"]
        assert set(result["seconds"]) == {"apytypes", "numpyLoop", "blas"}
        assert [row["op"] for row in result["rows"]] == ["matmul", "conv2d"] * 2


def test_text(cli):
    out = cli("bench", "memory", "accumulators").out
    assert "matmul 80×32 by 32×8" in out
    assert "results are identical" in out


def test_the_convolution_has_as_many_multiply_adds_as_the_matmul():
    (_, channels, height, width), (filters, _, *taps) = _workloads.conv2d(*_workloads.SIZE).shapes
    assert taps == [4, 4]
    assert (height - 3) * (width - 3) * filters * channels * 16 == 512 * 1024 * 512


def test_an_unknown_name(cli):
    outcome = cli("bench", "memroy")
    assert outcome.status == 2
    assert "memory" in outcome.err


def test_a_missing_baseline_names_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "apytypes", None)
    outcome = cli("bench", "accumulators", "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert 'pip install ".[bench]"' in outcome.err


def test_the_workloads_of_growth_run_and_grow():
    rows = growth.run(size=1)["rows"]
    assert len(rows) == 5 and all(row["memory"] > 1 for row in rows if "changes file" in row["name"])


def test_evaluate_is_timed_against_numpy_that_gives_the_same_values():
    result = evaluate.run(opspec.evaluate, sizes=(3, 4))
    assert result["agrees"] and "maxPool2d" in evaluate.report(result)
    assert not evaluate.run(lambda *_, **__: 0, sizes=(3, 4))["meetsTargets"]


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(InputError, match="ends with status 2") as raised:
        Timed("A check", ("opspec", "check", "rleu")).measure()
    assert "relu" in " ".join(raised.value.diagnostic.notes)


def test_the_audit_is_not_timed_without_the_specification(cli):
    outcome = cli("bench", "audit")
    assert (outcome.status, "needs --upstream" in outcome.out) == (0, True)


def test_write_stores_only_whole_results_and_only_in_a_clone(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(bench, "WRITTEN", tmp_path / "clone" / "site")
    monkeypatch.chdir(tmp_path)
    assert "run it in a clone" in cli("bench", "memory", "--write").err
    (tmp_path / "clone").mkdir()
    monkeypatch.chdir(tmp_path / "clone")
    outcome = cli("bench", "memory", "audit", "--write")
    assert outcome.status == 2 and "without --upstream" in outcome.err
    assert not bench.WRITTEN.exists()
    printed = json.loads(cli("bench", "memory", "--write", "--json").out)
    stored = json.loads((bench.WRITTEN / "evidence" / "bench-memory.json").read_bytes())
    assert stored == {"format": 1, "machine": printed["machine"], **printed["benchmarks"]["memory"]}
