"""Measurements inside a model. Each tensor is reduced in the graph, so that only a few numbers come out."""

import copy
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper

from opspec_evidence.onnx_study.protos import (
    FLOAT16,
    FLOAT32,
    NodeList,
    add_outputs,
    inner_nodes,
    main_types,
    opset_of,
)
from opspec_evidence.onnx_study.scores import RUINED, deviation
from opspec_evidence.onnx_study.variants import NORMALIZATIONS, OVERFLOWS_AT, to_float32, with_float32_sums
from opspec_model.values.data_types import Array

type RunModel = Callable[[ModelProto], dict[str, Array]]
type RunModelOn = Callable[[ModelProto, dict[str, Array]], dict[str, Array]]
type Shapes = dict[str, tuple[int, ...]]

PRODUCT_SUMS = ("MatMul", "Gemm", "Conv", "ConvTranspose")


def _attach(model: ModelProto, probes: list[NodeList], outputs: Iterable[str]) -> None:
    # ONNX Runtime computes the last leaf first. In this order it can free each tensor early.
    model.graph.node.extend(node for probe in reversed(probes) for node in probe)
    add_outputs(model, outputs)


def trace(half: ModelProto, wide: ModelProto, run: RunModel) -> tuple[dict[str, float], Shapes]:
    """The largest finite magnitude and the shape, in `wide`, of each float16 tensor of the main graph."""
    types, model = main_types(half), copy.deepcopy(wide)
    made = [name for node in half.graph.node for name in node.output]
    probes, outputs = [], {}
    for name in (*(value.name for value in half.graph.input), *made):
        if types.get(name) == FLOAT16:
            probes.append(probe := NodeList(f"trace/{name}"))
            sizes = probe.add("Abs", probe.add("Reshape", name, probe.constant([-1], np.int64)))
            zero = probe.constant([0])
            finite = probe.add("Where", probe.add("Less", sizes, probe.constant(np.inf)), sizes, zero)
            peak = probe.add("ReduceMax", probe.add("Concat", finite, zero, axis=0), keepdims=0)
            # A leaf of its own would be computed last, and hold the tensor until then.
            facts = (
                probe.add(
                    "Cast", probe.add("Reshape", peak, probe.constant([1], np.int64)), to=TensorProto.DOUBLE
                ),
                probe.add("Cast", probe.add("Shape", name), to=TensorProto.DOUBLE),
            )
            outputs[name] = probe.add("Concat", *facts, axis=0)
    _attach(model, probes, outputs.values())
    results = run(model)
    shapes = {tensor.name: tuple(tensor.dims) for tensor in half.graph.initializer}
    shapes.update((name, tuple(map(int, results[output][1:]))) for name, output in outputs.items())
    return {name: float(results[output][0]) for name, output in outputs.items()}, shapes


@dataclass(frozen=True)
class LocalError:
    """It is how far a node in float16 is from the same node with float32 sums, on the same inputs."""

    error: float = 0.0
    overflows: bool = False


def local_errors(
    half: ModelProto, sums: Collection[str], shapes: Shapes, run: RunModel
) -> dict[str, LocalError]:
    """Run once with float32 sums, giving each of those nodes a float16 twin that nothing else reads.

    A node in a subgraph gets the figures of the node that holds it.
    """
    types, model = main_types(half), with_float32_sums(half, sums)
    probes, outputs = [], {}
    for node in half.graph.node:
        members = [each.name for each in (node, *inner_nodes(node)) if each.name in sums]
        results = [name for name in node.output if types.get(name) == FLOAT16]
        if not members or not results:
            continue
        twin, probe = copy.deepcopy(node), NodeList(f"compare/{node.name}")
        twin.name = f"opspec/twin/{node.name}"
        twin.output[:] = [name and f"opspec/twin/{name}" for name in node.output]
        probe.append(twin)
        good, narrow = (
            probe.add("Cast", name, to=FLOAT32) for name in (results[0], f"opspec/twin/{results[0]}")
        )
        measured = [(probe.add("Sub", narrow, good), results[0]), (good, results[0])]
        if node.op_type in NORMALIZATIONS:
            measured.append((probe.add("Cast", node.input[0], to=FLOAT32), node.input[0]))
        squares = [_sum_of_squares(probe, name, len(shapes.get(like, ())), half) for name, like in measured]
        outputs[probe.add("Concat", *squares, axis=0)] = members
        probes.append(probe)
    _attach(model, probes, outputs)
    answers = run(model)
    return {name: _local_error(*answers[output].tolist()) for output in outputs for name in outputs[output]}


def _sum_of_squares(nodes: NodeList, name: str, rank: int, model: ModelProto) -> str:
    squares = nodes.add("Mul", name, name)
    # Row by row first: a GPU gives one sum to one work group, however long it is.
    if rank > 1 and opset_of(model) >= 13:
        squares = nodes.add("ReduceSum", squares, nodes.constant([rank - 1], np.int64))
    elif rank > 1:
        squares = nodes.add("ReduceSum", squares, axes=[rank - 1])
    return nodes.add("Reshape", nodes.add("ReduceSum", squares), nodes.constant([1], np.int64))


def _local_error(difference: float, result: float, normalized: float = 0) -> LocalError:
    if not math.isfinite(result):
        return LocalError()  # float32 sums do no better
    if not math.isfinite(difference):
        return LocalError(math.inf, overflows=True)
    error = math.sqrt(difference / result) if result else float(difference > 0)
    # A normalization divides by its infinite sum, and so gives finite nonsense.
    return LocalError(error, overflows=error >= RUINED and normalized >= OVERFLOWS_AT)


def alone(node: NodeProto, feeds: dict[str, Array], like: ModelProto) -> ModelProto:
    """Return a float16 model of that one node."""
    inputs = [helper.make_tensor_value_info(name, FLOAT16, array.shape) for name, array in feeds.items()]
    outputs = [helper.make_tensor_value_info(node.output[0], FLOAT16, None)]
    graph = helper.make_graph([node], "alone", inputs, outputs)
    return helper.make_model(graph, opset_imports=like.opset_import, ir_version=like.ir_version)


def error_on_exact_sums(
    node: NodeProto, shapes: Shapes, like: ModelProto, backend: RunModelOn, cpu: RunModelOn
) -> float:
    """Measure a node in `PRODUCT_SUMS` on sparse ones, whose sums are exact in float16 in any order.

    So an error here is a fault of the kernel, which no accumulator explains.
    """
    second = shapes[node.input[1]]
    terms = (
        max(second, default=1) if node.op_type in ("MatMul", "Gemm") else math.prod(second) / min(second[:2])
    )
    density = min(1, math.sqrt(256 / terms))
    random = np.random.default_rng(0)
    feeds = {
        name: (random.choice([-1, 1], shapes[name]) * (random.random(shapes[name]) < density)).astype("f2")
        for name in filter(None, node.input)
    }
    model = alone(node, feeds, like)
    return deviation(
        backend(model, feeds)[node.output[0]], cpu(to_float32(model), feeds)[node.output[0]]
    ).error


def treatment_of_casts(like: ModelProto, backend: RunModelOn) -> str:
    """Whether casts around a matmul are `honoured` or `ignored`, or it is `already-float32` without them."""
    random = np.random.default_rng(0)
    feeds = {
        "a": random.normal(size=(16, 1024)).astype("f2"),
        "b": random.normal(size=(1024, 16)).astype("f2"),
    }
    exact = feeds["a"].astype(np.float64) @ feeds["b"].astype(np.float64)
    one_rounding = deviation(exact.astype("f2"), exact).error
    plain = alone(helper.make_node("MatMul", ["a", "b"], ["y"], "matmul"), feeds, like)
    for treatment, model in (("already-float32", plain), ("honoured", with_float32_sums(plain, ["matmul"]))):
        if deviation(backend(model, feeds)["y"], exact).error < 1.25 * one_rounding:
            return treatment
    return "ignored"
