from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.language_model.network_builder import ROLES, NetworkBuilder
from opspec_evidence.language_model.networks import NETWORKS
from opspec_evidence.language_model.normalizations import RMS_LOWERINGS
from opspec_evidence.language_model.scenarios import REFERENCE, SCENARIOS, run_scenario

NAMED = {scenario.name: scenario for scenario in SCENARIOS}
HALF = Profile(Accumulator("float16"))


@pytest.mark.parametrize(
    ("kind", "lowering"), [(kind, name) for kind, network in NETWORKS.items() for name in network.LOWERINGS]
)
def test_every_lowering_gives_the_logits_of_transformers(model, tiny_model, kind, lowering):
    checkpoint, expected = tiny_model(kind)
    single = run_scenario(model, checkpoint, expected.tokens, replace(REFERENCE, lowering=lowering))
    np.testing.assert_allclose(single.logits, expected.logits, atol=2e-5)

    half = run_scenario(model, checkpoint, expected.tokens, replace(NAMED["float16"], lowering=lowering))
    assert half.logits.dtype == np.float16 and half.first_overflow is None
    np.testing.assert_allclose(half.logits, expected.logits, atol=0.05)


@pytest.mark.parametrize("kind", NETWORKS)
def test_the_option_on_every_sum_equals_a_float32_backend(model, tiny_model, kind):
    checkpoint, expected = tiny_model(kind)

    def logits(**changes):
        return run_scenario(model, checkpoint, expected.tokens, replace(NAMED["float32"], **changes)).logits

    wide = logits(backend="float32", float32_on=())
    assert np.array_equal(logits(), wide)
    for left_out in ROLES:
        assert not np.array_equal(logits(float32_on=tuple(set(ROLES) - {left_out})), wide), left_out


@pytest.mark.parametrize(
    ("kind", "name", "narrow"),
    [
        ("llama", "float16-matmuls", {"matmul": 19}),
        ("llama", "float16-inner-matmuls", {"matmul": 18}),
        ("llama", "float16-normalizations", {"reduceL2": 5}),
        ("gpt2", "float16-normalizations", {"layerNormalization": 5}),
        ("gpt2", "float32-normalizations", {"matmul": 13, "softmax": 2}),
    ],
)
def test_a_scenario_leaves_in_float16_what_its_title_says(model, tiny_model, kind, name, narrow):
    checkpoint, expected = tiny_model(kind)
    graph = NetworkBuilder(model, HALF, "float16", NAMED[name].float32_on)
    graph.builder.observer = (steps := []).append
    NETWORKS[kind](checkpoint, graph, NETWORKS[kind].LOWERINGS[0]).logits(expected.tokens)
    sums = [step.call for step in steps if step.call.op.definition.accumulates]
    assert Counter(call.op.name for call in sums if call.options["accumulatorType"] is None) == narrow
    assert {step.data_type for step in steps} == {"float16"}


@pytest.mark.parametrize(
    ("lowering", "float32_on", "overflow"),
    [
        ("reduceL2", (), ("reduceL2", "accumulator")),
        ("reduceL2", ROLES, None),
        ("reduceMean", (), ("mul", "tensor")),
        ("reduceMean", ROLES, ("mul", "tensor")),
        ("casts", (), None),
        ("rescaled", (), None),
    ],
)
def test_an_overflow_is_put_down_to_its_cause(model, lowering, float32_on, overflow):
    graph = NetworkBuilder(model, HALF, "float16", float32_on)
    row = np.array([[300.0, 400.0, 0.0, 0.0]])
    output = RMS_LOWERINGS[lowering](graph, graph.constant(row), 1e-5).data
    found = graph.first_overflow
    assert (found and (found["op"], found["cause"])) == overflow
    np.testing.assert_allclose(output, 0 * row if overflow else row / 250, rtol=2e-3)


@pytest.mark.parametrize(("kind", "op"), [("llama", "reduceL2"), ("gpt2", "layerNormalization")])
def test_the_first_overflow_is_found_and_placed(model, tiny_model, kind, op):
    checkpoint, expected = tiny_model(kind)
    name = {"llama": "model.layers.0.mlp.down_proj.weight", "gpt2": "transformer.h.0.mlp.c_proj.weight"}[kind]
    checkpoint.weights[name] = checkpoint.weights[name].astype(np.float32) * 1000

    narrow = run_scenario(model, checkpoint, expected.tokens, NAMED["float16"])
    place = "normalization before layer 1's attention"
    assert narrow.first_overflow == {"op": op, "place": place, "cause": "accumulator"}
    assert np.isfinite(narrow.logits).all() and narrow.largest_activation > 256
    assert (
        run_scenario(model, checkpoint, expected.tokens, NAMED["float32-normalizations"]).first_overflow
        is None
    )
