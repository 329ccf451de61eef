import json

import numpy as np
import pytest

from opspec_check.formats.json_writer import spell_case
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_check.verify.gaps import largest_gap
from opspec_evidence import conformance
from opspec_evidence.conformance import terms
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
    assert max(len(json.dumps(spell_case(case), allow_nan=False)) for case in cases) < 10_000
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


@pytest.mark.parametrize("row", [terms.cancelling(), terms.overflowing(), terms.comb(47, 1) ** 2])
def test_every_partial_sum_of_a_row_is_a_float32(row):
    """Any subset sums to a multiple of the smallest term, and to fewer than 2^24 of them."""
    units = row / np.abs(row[row != 0]).min()
    assert (units == np.rint(units)).all()
    assert np.abs(units).sum() < 2**24
