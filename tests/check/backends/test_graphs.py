"""The search for graphs that a browser gets wrong, on browsers that the kernels stand in for."""

from dataclasses import replace

import numpy as np
import pytest

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.real_runtimes.graphs.generation import GraphMaker
from opspec_check.real_runtimes.graphs.judge import mismatch_of
from opspec_check.real_runtimes.graphs.search import search_graphs
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_model.values.graph import Call, Graph, Reference, Tensor


@pytest.fixture(scope="module")
def today(model):
    return model.with_proposals([])


@pytest.fixture(scope="module")
def graphs(today):
    maker = GraphMaker(today, list(today.ops.values()))
    return [graph for seed in range(80) if (graph := maker.graph(str(seed)))]


def laid_out(graph):
    return graph.layout(lambda tensor: tensor.array.tolist())


def test_a_seed_alone_decides_the_graph(today, graphs):
    assert laid_out(GraphMaker(today, list(today.ops.values())).graph("79")) == laid_out(graphs[-1])


def test_graphs_have_constants_shared_operands_and_several_outputs(graphs):
    def shares(graph):
        names = [reference.name for call in graph.calls for reference in call.references]
        return len(names) > len(set(names))

    assert sum(any(tensor.constant for tensor in graph.inputs.values()) for graph in graphs) > 20
    assert sum(map(shares, graphs)) > 20 and sum(len(graph.expected) > 1 for graph in graphs) > 20
    assert len({op for graph in graphs for op in graph.ops}) > 40


def test_another_right_way_to_compute_is_no_mismatch(today, graphs):
    """The snippets round otherwise than the kernels do, and these sums are sequential."""
    differing = 0
    for graph in graphs:
        builder = Builder(today, Profile(Accumulator("float32")))
        answer = execute(builder, graph, "decomposition").tensors
        true = execute(Builder(today), graph).outputs
        differing += any(not np.array_equal(answer[name].array, true[name]) for name in true)
        assert mismatch_of(today, graph, list(answer.values())) is None
    assert differing > 3


@pytest.mark.parametrize(("answer", "is_wrong"), [([0, 2], False), ([1, 1], True), ([1, np.nan], True)])
def test_an_error_within_a_tolerance_may_be_magnified_by_a_later_op(today, answer, is_wrong):
    """exp(0) may be a little under 1, which floor takes to 0. But exp(1) is far from any whole number."""
    calls = (
        Call("exp", {"input": Reference("x")}, outputs="e"),
        Call("floor", {"input": Reference("e")}, outputs="y"),
    )
    graph = Graph({"x": Tensor.of(np.float32([0, 1]))}, calls, {"y": Tensor("float32", (2,))})
    assert bool(mismatch_of(today, graph, [Tensor.of(np.float32(answer))])) == is_wrong


class FusingBrowser:
    """It takes `neg` of a `relu` for a `relu`, and is otherwise right."""

    def __init__(self, model):
        self.model, self.support_limits = model, model.ops

    def answer(self, graphs):
        return [list(execute(Builder(self.model), self._fused(graph)).tensors.values()) for graph in graphs]

    def _fused(self, graph):
        rectified = {name for call in graph.calls if call.op == "relu" for name in call.output_names}
        calls = (
            replace(call, op="relu") if call.op == "neg" and call.references[0].name in rectified else call
            for call in graph.calls
        )
        return replace(graph, calls=tuple(calls))


def test_a_wrong_fusion_shrinks_to_its_two_ops(today):
    ops = [today.op(name) for name in ("relu", "neg", "add", "transpose", "identity")]
    found = search_graphs(today, FusingBrowser(today), ops, 120)
    [finding] = found.findings
    assert [call.op for call in finding.graph.calls] == ["relu", "neg"]
    assert not any(it.constant for it in finding.graph.inputs.values())
