"""The forms of one model that the study runs. None of these functions changes its argument."""

import copy
from collections.abc import Collection, Iterator

import numpy as np
from onnx import (
    GraphProto,
    ModelProto,
    NodeProto,
    TensorProto,
    TypeProto,
    checker,
    defs,
    numpy_helper,
    shape_inference,
)

from opspec_evidence.onnx_study.protos import (
    FLOAT16,
    FLOAT32,
    ElementTypes,
    NodeList,
    all_nodes,
    defined_names,
    find_all,
    opset_of,
    rewritten,
    scopes,
    sort_nodes,
)

OVERFLOWS_AT = 65520.0
"""The least magnitude that rounds to infinity in float16."""

NORMALIZATIONS = {
    *("LayerNormalization", "InstanceNormalization", "GroupNormalization", "RMSNormalization"),
    *("LpNormalization", "MeanVarianceNormalization", "LRN", "GroupNorm", "SimplifiedLayerNormalization"),
    *("SkipLayerNormalization", "SkipSimplifiedLayerNormalization"),
}
SUMMING_OPS = NORMALIZATIONS | {
    *("MatMul", "Gemm", "Einsum", "Conv", "ConvTranspose", "DeformConv", "DFT", "STFT"),
    *("AveragePool", "GlobalAveragePool", "LpPool", "GlobalLpPool", "Softmax", "LogSoftmax", "CumSum"),
    *("ReduceSum", "ReduceMean", "ReduceL1", "ReduceL2", "ReduceSumSquare"),
    *("ReduceLogSum", "ReduceLogSumExp", "LSTM", "GRU", "RNN", "Attention"),
    *("FusedMatMul", "FusedGemm", "FusedConv", "MatMulNBits", "EmbedLayerNormalization"),
    *("MultiHeadAttention", "GroupQueryAttention"),
}
"""These ops sum: ONNX's, and those of ONNX Runtime's own domain that its optimizers write."""


def float16_sums(model: ModelProto) -> dict[str, NodeProto]:
    """Return the nodes that sum float16 values, by name."""
    return {
        node.name: node
        for graph, types in scopes(model.graph)
        for node in graph.node
        if node.op_type in SUMMING_OPS
        and any(types.get(name) == FLOAT16 for name in (*node.input, *node.output))
    }


def to_float16(model: ModelProto) -> ModelProto:
    """Convert by ONNX Runtime's converter, with its defaults, as far as they give a valid model."""
    import opspec_check.backends.onnxruntime  # noqa: F401 - it turns telemetry off, so it comes first

    # isort: split
    from onnxruntime.transformers import float16

    opset = opset_of(model)
    unknown = [node for node in all_nodes(model.graph) if node.op_type not in float16.ALWAYS_FLOAT_INPUTS]
    converted = float16.convert_float_to_float16(
        copy.deepcopy(model),
        keep_io_types=True,
        disable_shape_infer=True,
        node_block_list=[node.name for node in unknown if _lacks_float16(node, opset)],
    )
    _move_casts_inward(converted.graph)
    for node in all_nodes(converted.graph):
        for attribute in node.attribute:
            if attribute.type != attribute.TENSOR:
                attribute.ClearField("t")  # the converter leaves an empty one, which ONNX's checker refuses
    for graph, _ in scopes(converted.graph):
        sort_nodes(graph)
    return converted


def _move_casts_inward(main: GraphProto) -> None:
    """The converter adds every cast to the main graph. Each belongs in the graph that has its input."""
    *inner, _ = (graph for graph, _ in scopes(main))
    homes = {name: graph for graph in inner for name in defined_names(graph)}
    while misplaced := [node for node in main.node if node.op_type == "Cast" and node.input[0] in homes]:
        for cast in misplaced:
            home = homes[cast.output[0]] = homes[cast.input[0]]
            home.node.append(cast)
            main.node.remove(cast)
    for value in [value for value in main.value_info if value.name in homes]:
        homes[value.name].value_info.append(value)
        main.value_info.remove(value)


def invalidity(model: ModelProto) -> str | None:
    """Return why ONNX's own checker refuses a model, or None if it accepts it."""
    try:
        checker.check_model(model, full_check=True)
    except (checker.ValidationError, shape_inference.InferenceError) as error:
        return str(error).strip().partition("\n")[0]
    return None


def _lacks_float16(node: NodeProto, opset: int) -> bool:
    """Whether ONNX allows only float32 somewhere, as for DequantizeLinear's scale before opset 19."""
    if node.domain or not defs.has(node.op_type, opset):
        return False
    schema = defs.get_schema(node.op_type, opset)
    used = [*zip(node.input, schema.inputs, strict=False), *zip(node.output, schema.outputs, strict=False)]
    return any(name and "tensor(float)" in p.types and "tensor(float16)" not in p.types for name, p in used)


def to_float32(model: ModelProto) -> ModelProto:
    """Every float16 tensor becomes float32, with the same values."""
    result = copy.deepcopy(model)
    for tensor in find_all(result, TensorProto):
        if tensor.data_type == FLOAT16:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype("f4"), tensor.name))
    for declared in find_all(result, TypeProto.Tensor):
        if declared.elem_type == FLOAT16:
            declared.elem_type = FLOAT32
    for node in all_nodes(result.graph):
        for attribute in node.attribute:
            if attribute.name in ("to", "dtype", "output_dtype") and attribute.i == FLOAT16:
                attribute.i = FLOAT32
    return result


def with_float32_sums(half: ModelProto, names: Collection[str]) -> ModelProto:
    """Put casts around the named nodes. As with `accumulatorType`, weights and results stay float16.

    The converter's own list of nodes to skip would keep their weights in float32, and so flatter the option.
    """

    def widen(node: NodeProto, types: ElementTypes) -> list[NodeProto]:
        if node.name not in names:
            return [node]
        before, after = NodeList(f"widen/{node.name}"), NodeList(f"narrow/{node.name}")
        for index, name in enumerate(node.input):
            if types.get(name) == FLOAT16:
                node.input[index] = before.add("Cast", name, to=FLOAT32)
        for index, name in enumerate(node.output):
            if types.get(name) == FLOAT16:
                node.output[index] = f"opspec/wide/{node.name}/{index}"
                after.add("Cast", node.output[index], output=name, to=FLOAT16)
        return [*before, node, *after]

    return rewritten(half, widen)


def emulated(half: ModelProto, wide: ModelProto, unbounded: Collection[str] = ()) -> ModelProto:
    """Return `wide`, the float32 form of `half`, with each result rounded where `half` has float16.

    The tensors named in `unbounded` keep the values that would overflow.
    """
    narrow = {
        (node.name, name)
        for graph, types in scopes(half.graph)
        for node in graph.node
        for name in node.output
        if types.get(name) == FLOAT16
    }

    def round_results(node: NodeProto, _: ElementTypes) -> list[NodeProto]:
        after = NodeList(f"round/{node.name}")
        for index, name in enumerate(node.output):
            if (node.name, name) in narrow:
                exact = node.output[index] = f"opspec/exact/{node.name}/{index}"
                rounded = after.add("Cast", after.add("Cast", exact, to=FLOAT16), to=FLOAT32)
                if name in unbounded:
                    fits = after.add("Less", after.add("Abs", exact), after.constant(OVERFLOWS_AT))
                    rounded = after.add("Where", fits, rounded, exact)
                after.add("Identity", rounded, output=name)
        return [node, *after]

    return rewritten(wide, round_results)


def unclamped(wide: ModelProto, original: ModelProto) -> tuple[ModelProto, dict[str, float]]:
    """Restore the constants that the converter clamped, and return the largest magnitude of each."""
    result, peaks = copy.deepcopy(wide), {}
    originals = dict(_constants(original))
    for name, tensor in _constants(result):
        if name in originals and originals[name].data_type == FLOAT32:
            magnitudes = np.abs(numpy_helper.to_array(originals[name]))
            peak = float(magnitudes.max(initial=0, where=np.isfinite(magnitudes)))
            if peak >= OVERFLOWS_AT and not np.array_equal(magnitudes, np.abs(numpy_helper.to_array(tensor))):
                tensor.CopyFrom(originals[name])
                peaks[name] = peak
    return result, peaks


def _constants(model: ModelProto) -> Iterator[tuple[str, TensorProto]]:
    for graph, _ in scopes(model.graph):
        yield from ((tensor.name, tensor) for tensor in graph.initializer)
        for node in graph.node:
            yield from ((node.output[0], each.t) for each in node.attribute if each.type == each.TENSOR)
