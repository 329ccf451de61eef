"""The probes and their inference, against emulated backends whose truth is known."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from opspec_check.backends.interface import Refused
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.probe.backend import Emulator
from opspec_evidence.probe.block_fit import fit_block_model
from opspec_evidence.probe.harnesses import PROBED_OPS
from opspec_evidence.probe.inference import infer_op, judge
from opspec_evidence.probe.suite import build_suite, observe

HALF = Accumulator("float16")
# Three terms in a float16 block lose under 2 ULP, and these ops have no sum that can cancel or overflow.
TOO_SUBTLE = {
    (op, "float32,blocks=4,inner=float16")
    for op in ("reduceL1", "reduceSumSquare", "reduceLogSumExp", "softmax")
}


@pytest.fixture(scope="module")
def suites(model):
    probes = build_suite(model, PROBED_OPS)
    return {op: [probe for probe in probes if probe.op == op] for op in PROBED_OPS}


def plain(probes):
    return [probe for probe in probes if not probe.is_case and not probe.casts]


def infer(model, probes, backend):
    return infer_op(model, probes, observe(backend, probes))


class Altered:
    """A backend that sums wide, and then does something to the first output."""

    def __init__(self, model, alter):
        self.wide, self.alter = Emulator(model, Profile()), alter

    def run(self, graph):
        first, *rest = self.wide.run(graph)
        return [self.alter(first, graph), *rest]


def test_every_op_that_sums_has_probes(model):
    summing = {
        name for name, op in model.ops.items() if op.definition.accumulates and not op.definition.proposal
    }
    assert summing == set(PROBED_OPS)


@pytest.mark.parametrize("op", PROBED_OPS)
def test_every_emulated_mode_gets_its_width(model, suites, op):
    probes = plain(suites[op])
    found, expected = {}, {}
    for mode in MODES:
        found[mode.name] = judge(probes, observe(Emulator(model, Profile(mode)), probes)).accumulator
        unknown = mode.format == "bfloat16" or (op, mode.name) in TOO_SUBTLE
        expected[mode.name] = "unknown" if unknown else "float32" if mode.meets("float32") else "float16"
    assert found == expected


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_matmul_names_the_mode(model, suites, mode):
    probes = plain(suites["matmul"])[1:2]
    result = infer(model, probes, Emulator(model, Profile(mode)))
    # A product of float16 numbers is exact in float32, and bits past the 24th hardly ever reach float16.
    twins = {"float32,fused": "float32", "float16,aligned=16,bits=25": "float16,blocks=16,inner=float32"}
    assert result["mode"] == twins.get(mode.name, mode.name)
    assert result["otherModes"] == int(mode.name in (*twins, *twins.values()))


def test_a_mode_outside_the_candidates_is_not_named(model, suites):
    result = infer(model, suites["matmul"], Emulator(model, Profile(Accumulator.parse("float16,blocks=7"))))
    assert (result["accumulator"], result["mode"]) == ("float16", None)
    assert result["closest"]["identical"] < 0.9


@pytest.mark.parametrize(
    ("profile", "casts", "passing"),
    [
        (Profile(HALF), "honoured", (False, True)),
        (Profile(HALF, honours_input_type=False), "ignored", (False, False)),
        (Profile(Accumulator("float32")), "honoured", (True, True)),
    ],
)
def test_casts_and_conformance(model, suites, profile, casts, passing):
    class WithoutTheOption(Emulator):
        def run(self, graph):
            return super().run(replace(graph, calls=[c.without("accumulatorType") for c in graph.calls]))

    result = infer(model, build_suite(model, ["reduceSum"]), WithoutTheOption(model, profile))
    counts = result["conformance"]
    assert result["casts"] == casts
    assert counts["cases"] >= 2
    assert (counts["passed"], counts["passedWithCasts"]) == tuple(counts["cases"] * all for all in passing)


def test_range_is_judged_apart_from_precision(model, suites):
    def narrow_the_sum(mean, graph):
        total = graph.inputs["input"].array.astype(np.float64).sum(axis=1)
        return np.where(np.abs(total) > 65504, np.inf, mean)

    probes = plain(suites["reduceMean"])
    verdict = judge(probes, observe(Altered(model, narrow_the_sum), probes))
    assert (verdict.accumulator, verdict.precision, verdict.range) == ("float16", "float32", "float16")


@pytest.mark.parametrize(
    "alter",
    [
        lambda output, _: np.zeros_like(output),
        lambda output, _: np.full_like(output, np.nan),
        lambda output, _: output / 2,
        lambda output, _: output.ravel()[:-1],
    ],
    ids=["zeros", "NaN", "halved", "too short"],
)
def test_a_broken_backend_is_unknown(model, suites, alter):
    for op, probes in suites.items():
        verdict = judge(plain(probes), observe(Altered(model, alter), plain(probes)))
        assert (op, verdict.accumulator, bool(verdict.note)) == (op, "unknown", True)


def test_a_one_pass_variance_in_float32_is_not_taken_for_float16(model, suites):
    """The mean of the squares less the square of the mean, each a little off, as a GPU's division may be."""

    def one_pass(_, graph):
        x = graph.inputs["input"].array.astype(np.float32)
        mean = x.mean(axis=1, keepdims=True)
        variance = (x * x).mean(axis=1, keepdims=True) * (1 - 2**-23) - mean * mean
        return ((x - mean) / np.sqrt(variance + 1e-5)).astype(np.float16)

    probes = plain(suites["layerNormalization"])
    assert judge(probes, observe(Altered(model, one_pass), probes)).accumulator == "float32"


def test_a_width_between_the_two_is_unknown(model, suites):
    between = Accumulator.parse("float32,aligned=16,bits=22")
    probes = plain(suites["matmul"])
    assert judge(probes, observe(Emulator(model, Profile(between)), probes)).accumulator == "unknown"


def test_float32_needs_every_shape_and_float16_needs_one(model, suites):
    def refuse_long_sums(output, graph):
        if graph.inputs["a"].array.shape[1] > 1024:
            raise Refused("too long")
        return output

    probes = plain(suites["matmul"])
    observations = observe(Altered(model, refuse_long_sums), probes)
    assert (judge(probes, observations).accumulator, judge(probes, observations).note) == (
        "unknown",
        "too long",
    )
    observations |= observe(Emulator(model, Profile(HALF)), probes[:1])
    assert judge(probes, observations).accumulator == "float16"


@pytest.mark.parametrize("name", ["float32,aligned=8,bits=24", "float16,aligned=16,bits=25"])
def test_the_block_fit_recovers_a_block_mode(model, name):
    names = [
        f"{f},aligned={k},bits={b}" for f in ("float16", "float32") for k, b in ((8, 24), (8, 25), (16, 25))
    ]
    backend = Emulator(model, Profile(Accumulator.parse(name)))
    fit = fit_block_model(
        partial(observe, backend), tuple(map(Accumulator.parse, names)), (16, 64, 16), ((8, 128, 8),)
    )
    assert fit["mode"] == name
    assert [shape["identical"] for shape in fit["shapes"]] == [1, 1]
    assert fit["runnerUp"]["identical"] < 1
