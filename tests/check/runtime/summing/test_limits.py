"""The limits that summing decompositions declare are real, and so is one that they work around."""

import numpy as np
import pytest

from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.sandbox import Script
from opspec_model.definitions.snippets import snippet_of

# With relu, the candidate is 9e38, which float32 cannot hold, and its gate lets 1/1024 of it through.
X, GRU, LSTM = [[3e38]], [[0], [0], [3]], [[0], [0], [0], [3]]
LET_THROUGH = 9e38 / 1024

SHOWN = [
    ("gemm", [[[2e38]], [[0.25]]], {"alpha": 2}, 1e38),
    ("reduceMean", [[2e38, 2e38]], {}, 2e38),
    ("reduceLogSum", [[2e38, 2e38]], {}, np.log(4e38)),
    ("reduceLogSumExp", [[0, -20]], {}, np.exp(-20)),
    ("l2Pool2d", [[[[[2e19]]]]], {}, 2e19),
    ("l2Pool2d", [[[[[2e-23]]]]], {}, 2e-23),
    ("batchNormalization", [[[2e38]], [-2e38], [16]], {"epsilon": 0}, 1e38),
    ("instanceNormalization", [[[[[4e19, 0]]]]], {}, 1),
    ("layerNormalization", [[[4e-30, 0]]], {"epsilon": 0}, 1),
    ("gruCell", [X, GRU, [[0]] * 3, [[0]], 1], {"bias": [1023 / 1024, 0, 0]}, LET_THROUGH),
    ("lstmCell", [X, LSTM, [[0]] * 4, [[0]], [[0]], 1], {"bias": [1 / 1024, 1, 0, 0]}, LET_THROUGH),
    # Here the state takes it whole, and the next step keeps 1/1024 of the state.
    ("gru", [[X, [[0]]], [GRU], [[[0]] * 3], 2, 1], {"bias": [[1 / 1024, 0, 0]]}, LET_THROUGH * 1023 / 1024),
    ("lstm", [[X, [[0]]], [LSTM], [[[0]] * 4], 2, 1], {"bias": [[1, 1, 1 / 1024, 0]]}, LET_THROUGH),
]


@pytest.mark.parametrize(("name", "arguments", "options", "true"), SHOWN, ids=[row[0] for row in SHOWN])
def test_the_kernel_is_right_where_a_caveat_excuses_the_decomposition(model, name, arguments, options, true):
    op, builder = model.op(name), Builder(model)

    def bound(value):
        return builder.input(np.array(value, np.float32)) if isinstance(value, list) else value

    relus = {"activations": ["relu"] * (2 if name.startswith("gru") else 3)}
    values = [*map(bound, arguments), {key: bound(value) for key, value in options.items()} | relus]
    call = builder.bind(op, values)
    by_kernel, by_decomposition = (
        float(as_list(result)[0].data.flat[0]) for result in (builder.apply(call), builder.decompose(call))
    )
    assert by_kernel == pytest.approx(true, rel=1e-6, abs=0)
    assert by_decomposition != pytest.approx(true, rel=0.5, abs=0)
    assert op.definition.caveats


def test_a_sequence_may_be_longer_than_concat_allows(model):
    builder, steps = Builder(model), np.arange(8200, dtype=np.float32)
    stack = Script(snippet_of(model, model.op("gru")).helpers["stack"], strict=True)
    stacked = stack.run("stack", builder, [[builder.input(step[None]) for step in steps], 0], False)
    np.testing.assert_array_equal(stacked.data, steps[:, None])
