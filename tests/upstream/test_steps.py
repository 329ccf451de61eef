"""The interpreter on the real specification. Each fault here was confirmed by reading the steps."""

import pytest

from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash, StepsThrow


def floats(*shape):
    return Tensor("float32", shape)


@pytest.fixture(scope="module")
def steps(spec_copy):
    return Interpreter(Spec.read(spec_copy()))


def test_every_step_of_every_op_is_read(steps):
    assert len(steps.ops) == 95 and not any(map(steps.unread, steps.ops))
    assert steps.share_read() == (1328, 1328)


def test_the_faults_that_need_no_run(steps):
    found = {(op, fault.kind) for op in steps.ops for fault in steps.faults(op)}
    lack_the_builder = {(op, "arguments") for op in ("gather", "gatherND", "scatterND", "slice", "tile")}
    reductions = [op for op in steps.ops if op.startswith(("reduce", "argM"))]
    contradict_infra = {
        (op, "infra") for op in (*reductions, "gather", "gru", "lstm", "matmul", "reverse", "split")
    }
    assert found == {("convTranspose2d", "undefined"), *lack_the_builder, *contradict_infra}


@pytest.mark.parametrize(
    ("op", "arguments", "options", "shapes"),
    [
        (
            "conv2d",
            [floats(1, 4, 7, 9), floats(6, 2, 3, 3)],
            {"groups": 2, "strides": [2, 3]},
            [(1, 6, 3, 3)],
        ),
        ("maxPool2d", [floats(1, 5, 5, 2)], {"layout": "nhwc", "windowDimensions": [2, 3]}, [(1, 4, 3, 2)]),
        ("matmul", [floats(5, 1, 2, 3), floats(4, 3, 6)], {}, [(5, 4, 2, 6)]),
        ("gemm", [floats(3, 2), floats(3, 4)], {"aTranspose": True, "c": floats(4)}, [(2, 4)]),
        ("concat", [[floats(2, 1), floats(2, 3)], 1], {}, [(2, 4)]),
        ("reduceSum", [floats(2, 3, 4)], {"axes": [0, 2]}, [(3,)]),
        ("resample2d", [floats(1, 1, 4, 5)], {"scales": [0.5, 2]}, [(1, 1, 2, 10)]),
        ("pad", [floats(2, 3), [1, 0], [0, 2]], {"mode": "reflection"}, [(3, 5)]),
        (
            "gru",
            [floats(2, 3, 4), floats(1, 15, 4), floats(1, 15, 5), 2, 5],
            {"returnSequence": True},
            [(1, 3, 5), (2, 1, 3, 5)],
        ),
    ],
)
def test_shapes_worked_out_by_hand(steps, op, arguments, options, shapes):
    result = steps.run(Call(op, dict(enumerate(arguments)), options))
    assert [output.shape for output in result.outputs] == shapes


def test_the_text_is_followed_where_it_is_wrong(steps):
    assert steps.run(Call("transpose", {"input": floats(2, 3)})).outputs[0].shape == (2, 3)
    with pytest.raises(StepsThrow, match=":2746: "):
        steps.run(Call("clamp", {"input": floats(2)}))
    with pytest.raises(StepsCrash, match=r"index.bs:9325: \|axes\| is not defined"):
        steps.run(Call("reverse", {"input": floats(2)}))
