import json
import math
from fractions import Fraction

import numpy as np
import pytest

from opspec_check.analysis.gaps import largest_gap
from opspec_check.formats.json_writer import spell_case
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_evidence import conformance
from opspec_evidence.experiments import discrimination
from opspec_model.errors import InputError

HALF = Accumulator("float16")


@pytest.fixture(scope="module")
def cases(model):
    return conformance.generate(model)


def op_of(case):
    return case.ops[0]


def accepts(case, outputs):
    return largest_gap(outputs, case.graph.expected, case.tolerance).passes


def test_every_op_that_sums_has_cases(model, cases):
    summing = {op.name for op in model.with_proposals([]).ops.values() if op.definition.accumulates}
    covered = {kind: {op_of(c) for c in cases if c.kind == kind} for kind in ("precision", "range")}
    assert covered["precision"] == summing
    assert covered["range"] == summing - {"reduceL1", "softmax"}  # the recipes say why
    assert len({case.name for case in cases}) == len(cases)
    assert max(len(json.dumps(spell_case(case), allow_nan=False)) for case in cases) < 11_000
    assert conformance.generate(model.with_proposals([])) == []


def test_cases_keep_to_the_required_limits(model, cases):
    for case in cases:
        limits = model.op(op_of(case)).limits
        for name, tensor in case.graph.inputs.items():
            assert len(tensor.shape) in limits[name].required_ranks, case.name
            assert tensor.data_type in limits[name].required_types, case.name


def test_an_all_zero_output_fails(cases):
    for case in cases:
        zeros = {name: np.zeros(x.shape, np.float16) for name, x in case.graph.expected.items()}
        assert not accepts(case, zeros), case.name


@pytest.mark.parametrize("via", ["kernel", "decomposition"])
def test_a_float16_backend_passes_by_honouring_the_request(model, cases, via):
    for case in cases:
        assert accepts(case, execute(Builder(model, Profile(HALF)), case.graph, via).outputs), case.name


def test_a_backend_that_cannot_honour_it_refuses_to_build(model, cases):
    for case in cases:
        with pytest.raises(UnsupportedAccumulator):
            execute(Builder(model, Profile(HALF, ("float16",))), case.graph)


def test_float32_modes_pass_and_narrower_ones_fail(model, cases, tmp_path):
    """The one case that stands in for WPT's here is a matmul's."""
    matmul = next(case for case in cases if op_of(case) == "matmul")
    (tmp_path / "cases.json").write_text(json.dumps([spell_case(matmul)]))
    result = discrimination.run(model, tmp_path)
    for row in result["cases"]:
        for mode, verdict in zip(MODES, row["verdicts"], strict=True):
            if mode.meets("float32"):
                assert verdict == ".", (row["name"], mode.name)
            elif row["kind"] == "precision" or mode.format == "float16":
                assert verdict == "x", (row["name"], mode.name)
    assert [mode["wptOps"] for mode in result["modes"]] == [
        [] if m.meets("float32") else ["matmul"] for m in MODES
    ]


def test_the_experiment_needs_cases_that_could_tell(model, tmp_path, monkeypatch):
    monkeypatch.setattr(conformance, "generate", lambda model: [])
    (tmp_path / "empty.json").write_text("[]")
    with pytest.raises(InputError, match="no float16 case"):
        discrimination.run(model, tmp_path)


@pytest.mark.parametrize(
    "order", ["lanes=2", "lanes=64", "blocks=2,fused", "blocks=128", "aligned=64,bits=40"]
)
def test_float16_orders_outside_the_catalogue_fail_too(model, cases, order):
    today, profile = model.with_proposals([]), Profile(Accumulator.parse(f"float16,{order}"))
    caught = {op_of(c) for c in cases if not accepts(c, execute(Builder(today, profile), c.graph).outputs)}
    assert caught == set(map(op_of, cases))


def test_only_the_long_cases_catch_float16_between_long_parts(model, cases):
    """cuBLAS sums so by default."""
    today, profile = model.with_proposals([]), Profile(Accumulator.parse("float16,blocks=256,inner=float32"))
    products = [case for case in cases if op_of(case) in ("matmul", "gemm")]
    caught = [c for c in products if not accepts(c, execute(Builder(today, profile), c.graph).outputs)]
    assert sorted((op_of(c), "a long sum" in c.name) for c in caught) == [("gemm", True), ("matmul", True)]


def sums_of(case):
    """The terms of each sum, a row each. A recipe's filter or window covers its whole input."""
    op, x = op_of(case), {name: t.array.astype(np.float64) for name, t in case.graph.inputs.items()}
    if op in ("matmul", "gemm"):
        return np.einsum("mk,kn->mnk", x["a"], x["b"]).reshape(-1, len(x["b"]))
    if op == "conv2d":
        return (x["filter"] * x["input"]).reshape(len(x["filter"]), -1)
    if op == "convTranspose2d":
        return x["filter"].reshape(len(x["filter"]), -1).T * x["input"].ravel()
    if "weight" in x:
        state = x.get("hiddenState", x.get("initialHiddenState"))
        terms = np.concatenate([x["weight"] * x["input"], x["recurrentWeight"] * state], axis=-1)
        return terms.reshape(-1, terms.shape[-1])
    row = x["input"].reshape(1, -1)
    if op == "cumulativeSum":
        return np.tril(np.tile(row, (row.size, 1)))
    return (
        row**2 if op in ("reduceSumSquare", "reduceL2", "l2Pool2d") else abs(row) if op == "reduceL1" else row
    )


def is_exact_in_float32(terms):
    """Enough for every partial sum in any order: each is a multiple of one normal unit, 2^24 at most."""
    distinct = [Fraction(term) for term in np.unique(terms[terms != 0])]
    unit = min(Fraction(term.numerator & -term.numerator, term.denominator) for term in distinct)
    largest = max(np.maximum(sign * terms, 0).sum(axis=-1).max() for sign in (1, -1))
    return unit >= 2**-126 and largest <= min(2**24 * unit, 2**127)


def is_subnormal(tensor):
    return ((tensor.array != 0) & (abs(tensor.array) < 2**-14)).any()


def test_the_check_of_exactness_can_fail():
    assert is_exact_in_float32(np.array([2.0**23, 1, -(2.0**23)]))
    assert not is_exact_in_float32(np.array([2.0**24, 1, -(2.0**24)]))
    assert not is_exact_in_float32(np.array([1, 2.0**-23, 1]))


def test_each_case_meets_the_premise_of_its_sentence(cases):
    for case in cases:
        assert not any(map(is_subnormal, (case.graph.inputs | case.graph.expected).values())), case.name
        if case.requirement not in ("accumulation-exponentials", "accumulation-normalization"):
            assert is_exact_in_float32(sums_of(case)), case.name


def test_no_case_asks_more_than_its_sentence(cases):
    """Only an exact sum that float16 holds has one right answer. All else may round either way."""
    for case in cases:
        if case.requirement != "accumulation-exact-sum":
            assert case.tolerance.value >= 1, case.name
            continue
        exact = np.array([math.fsum(terms) for terms in sums_of(case)])
        [expected] = (tensor.array.ravel() for tensor in case.graph.expected.values())
        with np.errstate(over="ignore"):
            assert (exact.astype(np.float16) == expected).all(), case.name
        assert case.tolerance.value == int((exact != expected).any()), case.name


@pytest.mark.parametrize("step", [1, -1])
def test_a_running_mean_and_variance_in_float32_pass(cases, step):
    """The sentence on normalizations allows any algorithm, and Welford's sums nothing exactly."""
    for case in (case for case in cases if case.requirement == "accumulation-normalization"):
        x, mean, squares = case.graph.inputs["input"].array.astype(np.float32), np.float32(0), np.float32(0)
        for count, value in enumerate(x.ravel()[::step], 1):
            before, mean = mean, mean + (value - mean) / count
            squares += (value - before) * (value - mean)
        output = ((x - mean) / np.sqrt(squares / x.size + 1e-5)).astype(np.float16)
        assert accepts(case, dict.fromkeys(case.graph.expected, output)), case.name
