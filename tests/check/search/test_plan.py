"""What the search tries."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from opspec_check.search.lab import Lab
from opspec_check.search.plan import DEEP, USUAL_DEPTH, Plan
from opspec_check.search.scope import SearchScope
from opspec_check.search.subject import Subject
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location


def trials_of(model, name, depth, count=500, seed="0"):
    lab = Lab(model, Subject.of(model, model.op(name)))
    plan = Plan(SearchScope(lab, seed), depth)
    trials = list(itertools.islice(itertools.chain(plan.always(), plan.while_there_is_time()), count))
    assert all(map(lab.allows, trials))
    return [trial for trial in trials if trial not in plan.scope.titles]


def test_the_search_takes_every_float16(model):
    arrays = [trial.arrays[0] for trial in trials_of(model, "tanh", USUAL_DEPTH)]
    assert max(len(np.unique(x.view(np.uint16))) for x in arrays if x.dtype == np.float16) == 2**16


def test_the_search_takes_every_axis(model):
    assert {trial.values["axis"] for trial in trials_of(model, "softmax", USUAL_DEPTH, 40)} >= {0, 1, 2, 3, 4}


def test_types_shapes_axes_and_special_values(model):
    trials = trials_of(model, "reduceL1", DEEP, 350)
    arrays = [trial.arrays[0] for trial in trials]
    assert {x.dtype.name for x in arrays} == set(model.op("reduceL1").inputs["input"].types)
    assert {size for x in arrays for size in x.shape} >= {1, 2047, 2048, 2049, 65535, 65536, 65537}
    assert {x.ndim for x in arrays} >= {0, 1, 2, 3, 4, 5}
    assert {axis for trial in trials for axis in trial.values.get("axes", ())} >= {0, 1, 2, 3}
    assert {trial.values.get("keepDimensions") for trial in trials} == {None, False, True}
    assert any(trial.values.get("axes") == [] for trial in trials)
    bits = {
        int(bits) for x in arrays if x.dtype == np.float16 for bits in np.unique(x.ravel().view(np.uint16))
    }
    # ±0, the smallest subnormal, the largest number, ±Infinity and NaN.
    assert bits >= {0x0000, 0x8000, 0x0001, 0x7BFF, 0x7C00, 0xFC00, 0x7E00}


@pytest.mark.parametrize("name", ["gru", "gemm", "conv3d", "layerNormalization", "quantizeLinear", "split"])
def test_shapes_that_depend_on_one_another_are_solved(model, name):
    op = model.op(name)
    trials = trials_of(model, name, USUAL_DEPTH, 50)
    assert len({trial.arrays[0].shape for trial in trials}) >= 4
    for option in op.options.keys() - {"label"}:
        assert {option in trial.values for trial in trials} == {True, False}, option


@pytest.mark.parametrize("name", ["lstm", "gemm", "reduceSumSquare"])
def test_the_search_takes_every_pair_of_options_types_and_ranks(model, name):
    op = model.op(name)
    levels = {
        "lstm": {"direction": ["forward", "backward", "both"], "layout": ["iofg", "ifgo"]},
        "gemm": {"alpha": [None, 0, 3], "beta": [None, 0, 3], "aTranspose": [None, True, False]},
        "reduceSumSquare": {"keepDimensions": [None, True, False], "rank": range(6)},
    }[name]
    levels |= {operand: [True, False] for operand in op.inputs if operand in op.options}
    levels["type"] = next(iter(op.inputs.values())).types
    rows = [
        trial.values
        | {operand: operand in trial.values for operand in op.inputs}
        | {"type": trial.data_type, "rank": trial.arrays[0].ndim}
        for trial in trials_of(model, name, USUAL_DEPTH, 70)
    ]
    for one, other in itertools.combinations(levels, 2):
        seen = {(row.get(one), row.get(other)) for row in rows}
        assert seen >= set(itertools.product(levels[one], levels[other])), (one, other)


def test_the_search_puts_nan_in_each_operand_and_takes_the_ends_of_each_number(model):
    trials = trials_of(model, "gemm", USUAL_DEPTH, 250)
    with_nan = [[name for name, x in trial.tensors if np.isnan(x.array).any()] for trial in trials]
    assert all([name] in with_nan for name in "abc")
    single = np.finfo(np.float32)
    for factor in ("alpha", "beta"):
        ends = {0, 65504, float(single.max), -float(single.max), float(single.tiny)}
        assert {trial.values.get(factor) for trial in trials} >= ends


def test_the_search_makes_a_call_in_which_a_dilation_matters(model):
    lab = Lab(model, Subject(model.op("averagePool2d"), Source.join([]), Location(Path()), is_foreign=True))
    # A dilation shows only along a window of two or more.
    assert any(
        dilation > 1 and size > 1
        for trial in Plan(SearchScope(lab, "0 averagePool2d"), USUAL_DEPTH).always()
        for dilation, size in zip(
            trial.values.get("dilations", ()), trial.values.get("windowDimensions", ()), strict=False
        )
    )


def test_operands_keep_to_their_domain(model):
    scales = [trial.values["scale"].array for trial in trials_of(model, "quantizeLinear", DEEP, 150)]
    assert all(np.isfinite(scale).all() and (scale > 0).all() for scale in scales)


def test_a_seed_fixes_the_trials(model):
    def numbers(seed):
        return [
            x.tobytes() for trial in trials_of(model, "gemm", USUAL_DEPTH, 15, seed) for x in trial.arrays
        ]

    assert numbers("1") == numbers("1") != numbers("2")
