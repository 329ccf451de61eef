"""Tolerances that are too tight or too loose. The expected errors come from loops over numpy's scalars."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from opspec.project import BUNDLED
from opspec.proposing.passable_cases import PassableCases
from opspec_check.cases.definition_runner import DefinitionRunner
from opspec_check.cases.runner import Runner
from opspec_check.check import jobs
from opspec_check.check.tight_tolerances import tight_tolerance
from opspec_check.coverage.value_report import ValueReport
from opspec_check.coverage.value_tests import judge_values
from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.distances import stepped
from opspec_check.numerics.reordered import ReorderedSum
from opspec_model import load_model
from opspec_model.values.graph import Call, Case, Graph, Reference, Tensor, Tolerance
from opspec_model.workers.pool import Stopped

MEAN_SQUARE = """format: 1
ops:
  meanSquare:
    description: Gives the mean square of each row.
    formula: mean(x²)
    arguments: {input: {description: The rows.}}
    operands:
      input: {types: [float32], ranks: 2}
      output: {types: same as input, ranks: 1, shape: "[input.shape[0]]"}
    decomposition: "return builder.reduceMean(builder.mul(input, input), {axes: [1]});"
    tolerance: TOLERANCE
"""


def tensor(numbers, data_type="float32"):
    return Tensor.of(np.array(numbers, data_type))


def case_of(op, numbers, expected, tolerance, metric="ULP", data_type="float32"):
    graph = Graph.of(Call(op, {"input": tensor(numbers, data_type)}), tensor(expected, data_type))
    return Case(op, graph, Tolerance(metric, tolerance))


def ulp_between(a, b):
    return abs(int(np.float32(a).view(np.int32)) - int(np.float32(b).view(np.int32)))


@pytest.fixture
def with_tolerance(tmp_path):
    def load(tolerance):
        (tmp_path / "op.yaml").write_text(MEAN_SQUARE.replace("TOLERANCE", tolerance), "utf-8")
        return load_model([BUNDLED / "opdefs", tmp_path])

    return load


@pytest.mark.parametrize("format", ["float16", "float32"])
def test_a_reordered_sum_in_the_given_order_is_the_sequential_one(format):
    a, b = (np.random.default_rng(0).normal(size=shape).astype(format) for shape in ((2, 3, 50), (50, 4)))
    assert np.array_equal(sums.dot(a, b, ReorderedSum(format)), sums.dot(a, b, Accumulator(format)))


def test_a_step_crosses_zero_and_stops_at_the_largest_number():
    moved = stepped(np.array([1, 2**-24, 65504, np.inf], np.float16), np.array([1, -2, 5, -1]))
    assert moved.tolist() == [1 + 2**-10, -(2**-24), 65504, np.inf]


def test_a_tight_tolerance_gets_its_input_and_a_formula_that_holds(with_tolerance):
    model = with_tolerance("1")
    tight, square = tight_tolerance(model, model.op("meanSquare")), np.float32(0.1) ** 2
    *_, total = itertools.accumulate([square] * 4096)
    assert tight.fill == "0.1" and abs(tight.error.value - ulp_between(total / 4096, square)) <= 1
    assert tight.diagnostic().severity == "warning" and "input.shape[" in tight.suggestion
    mended = with_tolerance(repr(tight.suggestion))
    assert tight_tolerance(mended, mended.op("meanSquare")) is None
    kept = with_tolerance("{default: 1, tooTight: it is agreed}")
    assert tight_tolerance(kept, kept.op("meanSquare")).diagnostic().severity == "note"


def test_a_kit_widens_or_leaves_out_what_a_plain_sum_fails(model):
    cases, tenth = PassableCases(model), np.float32(0.1)
    *_, total = itertools.accumulate([tenth] * 1000)
    widened = cases.passable(case_of("reduceSum", [tenth] * 1000, float(tenth) * 1000, 1))
    assert widened.tolerance.value == 2 * ulp_between(total, float(tenth) * 1000)
    assert cases.passable(case_of("reduceSum", [1e8, 1, -1e8], 1, 3)) is None
    fair = case_of("reduceSum", [1, 2], 3, 0)
    assert cases.passable(fair) is fair and len(cases.warnings) == 2


def test_an_expected_value_that_is_not_true_is_listed(model):
    root = np.float32(math.sqrt(2))
    verdicts = [
        judge_values(model, case_of("sqrt", [2], [x], 1)) for x in (root, np.nextafter(root, np.float32(2)))
    ]
    assert [verdict.untrue_by for verdict in verdicts] == [0, 1]


def test_only_another_order_fails_this_sum(model):
    verdict = judge_values(model, case_of("reduceSum", [1e8, -1e8, 1], 1, 3))
    assert verdict.is_plain and "from last to first" in verdict.witness and "got 0 for 1" in verdict.witness
    assert "absolute" in ValueReport([verdict]).advice[0].suggestion[0]


def test_a_later_op_magnifies_the_tolerance_of_an_earlier_one(model):
    calls = (
        Call("mul", {"a": Reference("x"), "b": Reference("x")}, outputs="square"),
        Call("sub", {"a": Reference("square"), "b": Reference("y")}, outputs="z"),
    )
    graph = Graph({"x": tensor([4]), "y": tensor([15])}, calls, {"z": tensor([1])})
    verdict = judge_values(model, Case("graph", graph, Tolerance("ULP", 2)))
    # One ULP of 16 is 16 ULP of 1.
    assert not verdict.is_plain and "mul is 1 ULP too" in verdict.witness and "16 ULP off" in verdict.witness
    assert not judge_values(model, Case("graph", graph, Tolerance("ULP", 17))).witness


def test_a_loose_tolerance_lets_a_wrong_formula_through(model):
    loose = case_of("erf", [0.5, 1.5], [math.erf(0.5), math.erf(1.5)], 2**-10, "ATOL")
    verdict = judge_values(model, loose)
    assert "the approximation by tanh" in verdict.passing_shortcuts
    tighter = float(ValueReport([verdict]).advice[0].suggestion[0].split()[0])
    assert not judge_values(model, replace(loose, tolerance=Tolerance("ATOL", tighter))).passing_shortcuts


@pytest.mark.parametrize(("tolerance", "passes"), [(4096, True), (1, False)])
def test_a_float16_sum_of_ones_stops_at_2048(model, tolerance, passes):
    verdict = judge_values(model, case_of("reduceSum", [1] * 4096, 4096, tolerance, data_type="float16"))
    assert verdict.shortcuts["a float16 sum"] == 1024
    assert ("a float16 sum" in verdict.passing_shortcuts) == passes


@pytest.mark.parametrize("x", [-7, -12])
def test_the_tail_of_gelu_is_lost_to_cancellation(model, x):
    case = case_of("gelu", [x], [x * math.erfc(-x / math.sqrt(2)) / 2], 18)
    kernel, snippet = DefinitionRunner(model).run(case, ("kernel", "decomposition")).verdicts
    notes = " ".join(snippet.diagnostic.notes)
    assert kernel.status == "passed" and "cancellation" in notes and "formula itself" not in notes
    assert "cancellation" in Runner(model).run(case, ("decomposition",)).verdicts[0].detail


def test_the_reason_for_a_tolerance_does_not_excuse_a_changed_one(tmp_path):
    (tmp_path / "tight").mkdir()
    (tmp_path / "tight/proposal.yaml").write_text("format: 1\ntitle: Tight\nsummary: It is tighter.\n")
    (tmp_path / "tight/changes.yaml").write_text(
        "format: 1\nops: {layerNormalization: {tolerance: {float32: 13}}}"
    )
    model = load_model([BUNDLED / "opdefs"], [tmp_path])
    assert tight_tolerance(model, model.op("layerNormalization")).diagnostic().severity == "warning"


def test_a_trial_of_a_tolerance_that_is_stopped_is_reported(model, monkeypatch):
    monkeypatch.setattr(
        jobs, "isolated_map", lambda _, groups: [[Stopped("it ran out of memory")]] * len(groups)
    )
    [warning] = jobs.check(model, ["reduceSum"]).diagnostics
    assert warning.severity == "warning" and "not tried on a long sum, since it ran out" in warning.message
