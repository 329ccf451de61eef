"""What the writer of ONNX does beyond single ops, which the tests of the kernels hold to ONNX Runtime."""

import numpy as np
import pytest

from opspec.project import Project
from opspec_check.runtime.errors import NotExecuted
from opspec_model.values.graph import Call, Graph, Reference, Tensor

X = Tensor.of(np.float16([[1, -2], [3, 4]]))


@pytest.fixture(scope="module")
def writer(needs):
    needs("onnx")
    from opspec_check.formats.onnx import writer

    return writer


@pytest.fixture
def kinds(writer, model):
    def of(graph, via="kernel", model=model):
        import onnx

        proto = onnx.load_from_string(writer.write_onnx(model, graph, via).content)
        onnx.checker.check_model(proto, full_check=True)
        return [node.op_type for node in proto.graph.node]

    return of


def test_every_op_is_written(writer, model):
    assert set(writer.TRANSLATORS) == set(model.ops | model.emulations)


def test_by_decomposition_it_writes_what_the_snippet_builds(kinds):
    graph = Graph.of(Call("relu", {"input": X}))
    assert (kinds(graph), kinds(graph, "decomposition")) == (["Relu"], ["Max"])


def test_a_wider_accumulator_becomes_casts(kinds):
    for requested, expected in [("float32", ["Cast", "Cast", "MatMul", "Cast"]), ("float16", ["MatMul"])]:
        assert kinds(Graph.of(Call("matmul", {"a": X, "b": X}, {"accumulatorType": requested}))) == expected


def test_a_condition_does_not_pass_through_uint8_and_an_unused_call_is_left_out(kinds):
    x, less = Reference("x"), Reference("less")
    calls = (
        Call("lesser", {"a": x, "b": x}, outputs="less"),
        Call("exp", {"input": x}, outputs="unused"),
        Call("where", {"condition": less, "trueValue": x, "falseValue": x}, outputs="y"),
    )
    assert kinds(Graph({"x": X}, calls)) == ["Less", "Where"]


@pytest.mark.parametrize("names", [("", "v0"), ("x", "x"), ("a b", "é")])
def test_any_names_make_a_valid_model(kinds, names):
    call = Call("cast", {"input": Reference(names[0]), "dataType": "float16"}, outputs=(names[1],))
    assert kinds(Graph({names[0]: X}, (call,))) == ["Identity"]


def test_a_type_that_onnx_does_not_take_is_named(kinds):
    with pytest.raises(NotExecuted, match="ONNX's MaxPool does not take int64"):
        kinds(Graph.of(Call("maxPool2d", {"input": Tensor.of(np.ones((1, 1, 2, 2), np.int64))})))


def test_an_option_is_never_dropped(kinds, opdefs):
    path = opdefs / "activation/elu.yaml"
    added = "      beta: {type: double, default: 1, description: A factor.}\n      alpha:"
    path.write_text(path.read_text("utf-8").replace("      alpha:", added, 1), "utf-8")
    model = Project(base_opdefs=opdefs).model
    assert kinds(Graph.of(Call("elu", {"input": X}, {"beta": 1})), model=model) == ["Elu"]
    with pytest.raises(NotExecuted, match="elu's option beta"):
        kinds(Graph.of(Call("elu", {"input": X}, {"beta": 2})), model=model)
