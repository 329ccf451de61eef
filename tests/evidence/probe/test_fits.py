"""Fitting a way of summing to raw outputs: those of an emulated backend, and the stored ones of a GPU."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from opspec.project import BUNDLED
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.probe.backend import Emulator
from opspec_evidence.probe.inference import identical, judge
from opspec_evidence.probe.paired_order import PAIRED_ORDERS, PairedOrder
from opspec_evidence.probe.saved_run import read_saved_run, replay
from opspec_evidence.probe.shape_fit import fit_shapes
from opspec_evidence.probe.suite import build_suite, observe
from opspec_model.project.backends import load_backends

RECORDS = {r["backend"]: r for r in load_backends(BUNDLED / "opdefs") if r["evidence"] == "measured"}
CANDIDATES = (*map(Accumulator.parse, ("float16", "float16,fused", "float16,aligned=16")), *PAIRED_ORDERS)


def stored(name):
    path = BUNDLED / "opdefs" / "backends" / "outputs" / f"{name}.json.gz"
    return partial(replay, read_saved_run(path), path)


@pytest.fixture(scope="module")
def matmul(model):
    return [probe for probe in build_suite(model, ["matmul"]) if not probe.is_case and not probe.casts]


@pytest.mark.parametrize(
    ("terms", "total"),
    [
        ([2048, 1, -2048, 1], 2),  # one by one, the first 1 is lost
        ([2048, 1, 1, -2048], 0),
        ([1, 2048, 1, 0, 1], 2052),  # the even terms make 2, and 2051 rounds to even
    ],
)
def test_the_paired_order_on_sums_worked_out_by_hand(terms, total):
    assert PairedOrder(4).dot(np.array([terms]), np.ones((len(terms), 1))) == total


@pytest.mark.parametrize(("name", "is_known"), [("float16,fused", True), ("float16,blocks=7", False)])
def test_only_the_true_mode_fits_held_out_data(model, name, is_known):
    observer = partial(observe, Emulator(model, Profile(Accumulator.parse(name))))
    [fit] = fit_shapes(observer, CANDIDATES, [(8, 30, 8)])
    assert (fit["mode"] == name, fit["heldOut"] == 1, fit["outputs"]) == (is_known, is_known, 128)


def test_a_shape_that_did_not_run_is_left_out():
    assert list(fit_shapes(lambda probes: {}, CANDIDATES, [(8, 30, 8)])) == []


@pytest.mark.parametrize(
    ("name", "mode"),
    [("onnxruntime-webgpu-nvidia", "float16,paired=4"), ("litert-gpu-nvidia", "float16,aligned=16,bits=25")],
)
def test_a_gpu_is_fitted_again_without_it(name, mode):
    [fit] = fit_shapes(stored(name), CANDIDATES, [(128, 128, 128)])
    assert (fit["mode"], fit["heldOut"]) == (mode, 1)
    assert fit in RECORDS[name]["shapeFits"]


def test_the_paired_order_also_gives_the_gpus_overflows(matmul):
    probe = next(probe for probe in matmul if probe.name == "25×1024×32")
    [measured] = stored("onnxruntime-webgpu-nvidia")([probe]).values()
    emulated = PairedOrder(4).dot(*(probe.graph.inputs[name].array for name in "ab"))
    assert not np.isfinite(measured).all()
    assert identical(probe.watch([emulated]), measured).all()


@pytest.mark.parametrize("name", RECORDS)
def test_each_record_has_the_raw_outputs_that_it_rests_on(matmul, name):
    observations = stored(name)(matmul)
    assert len(observations) == len(matmul)
    assert judge(matmul, observations).accumulator == RECORDS[name]["ops"]["matmul"]["accumulator"]


def test_a_run_saved_with_the_first_release_is_still_complete(cli):
    path = Path(__file__).parent / "data" / "released-matmul.json"
    result = json.loads(cli("probe", "--import", path, "--op", "matmul", "--json").out)["ops"]["matmul"]
    assert (result["accumulator"], result["casts"], result["mode"]) == ("float32", "honoured", "float32")
    assert result["conformance"] == {"cases": 2, "passed": 2, "passedWithCasts": 2}
