"""A replayed snippet must give what the engine gives."""

from pathlib import Path

import numpy as np
import pytest

from opspec_check.runtime.builder import Builder, as_list, script_of
from opspec_check.runtime.recording import RecordedScript
from opspec_check.runtime.sandbox import Script
from opspec_model.definitions.snippets import Source
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Location


def script(body):
    text = f"function linear(builder, x, options) {{\n{body}\n}}"
    return Script(Source.written_at(text, Location(Path("f.js"), 1)))


def linear(model, recorded, numbers, **options):
    builder = Builder(model)
    call = builder.bind(model.op("linear"), [builder.input(np.array(numbers, np.float32)), options])
    return recorded.decompose(builder, call).data.tolist()


@pytest.mark.parametrize("name", ["softmax", "split", "lstm", "conv3d", "quantizeLinear"])
def test_a_replay_on_other_numbers_has_the_engines_bits(model, name):
    op = model.op(name)
    recorded = RecordedScript(script_of(model, op), with_defaults=False)
    for case in (it for it in own_cases(op) if it.graph.needs_values):
        first = case.graph.call.mapped(lambda _, x: x.of(Builder(model).operand_for(x).data))
        for call in (first, first.with_arrays(np.flip(array) for array in first.arrays)):
            builder = Builder(model)
            bound = builder.bind_written(call)
            results = recorded.decompose(builder, bound), builder.decompose(bound)
            replayed, direct = ([it.data.tobytes() for it in as_list(result)] for result in results)
            assert replayed == direct


def test_the_engine_runs_again_for_any_other_signature(model):
    counting = "globalThis.runs = (globalThis.runs ?? 0) + 1;"
    recorded = RecordedScript(
        script(counting + "return builder.add(x, builder.constant('float32', runs));"), False
    )
    assert [linear(model, recorded, [10]), linear(model, recorded, [20])] == [[11], [21]]
    assert linear(model, recorded, [10, 10]) == [12, 12]
    assert linear(model, recorded, [10], beta=0.0) == [13]
    assert linear(model, recorded, [10], beta=-0.0) == [14]


def test_a_snippet_that_catches_a_refusal_gives_the_same_again(model):
    body = "try { return builder.matmul(x, x); } catch { return builder.neg(x); }"
    recorded = RecordedScript(script(body), False)
    assert [linear(model, recorded, [1]), linear(model, recorded, [2])] == [[-1], [-2]]
