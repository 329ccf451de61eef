"""A graph as a LiteRT flatbuffer with one operator that sums."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from opspec_check.backends.interface import Refused
from opspec_evidence.probe.backend import Translation
from opspec_evidence.probe.graphs import Shape
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph

_TYPES = {
    "float16": schema.TensorType.FLOAT16,
    "float32": schema.TensorType.FLOAT32,
    "int32": schema.TensorType.INT32,
}
_TO_NHWC, _TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)


@dataclass(frozen=True)
class TfliteModel:
    content: bytes
    feeds: list[Array]
    output_shape: Shape
    channels_last: bool

    def as_webnn(self, output: Array) -> Array:
        output = output.reshape(self.output_shape)
        return output.transpose(_TO_NCHW) if self.channels_last else output


@dataclass
class _Operator:
    code: str
    inputs: dict[str, Array]
    options_table: str
    options: dict[str, Any] = field(default_factory=dict)
    channels_last: bool = False


def translate(graph: Graph) -> TfliteModel:
    call = Translation(graph)
    if call.op not in _TRANSLATORS:
        raise Refused("the adapter has no single LiteRT operator for it")
    operator = _TRANSLATORS[call.op](call)
    call.finish()

    writer, fed, operands = _Writer(), {}, []
    for name, tensor in operator.inputs.items():
        # Its kernels expect weights to be part of the model.
        is_fed = name in ("input", "a") or call.op == "matmul"
        index = writer.tensor(tensor.shape, tensor.dtype.name, None if is_fed else tensor)
        if is_fed:
            fed[index] = np.ascontiguousarray(tensor)
        if call.casts and tensor.dtype == np.float16:
            # DEQUANTIZE is how a LiteRT model widens its float16 weights.
            index = writer.operator("CAST" if is_fed else "DEQUANTIZE", [index], tensor.shape, "float32")
        operands.append(index)
    [shape] = call.output_shapes
    shape = tuple(shape[axis] for axis in _TO_NHWC) if operator.channels_last else shape
    data_type = "float32" if call.casts else "float16"
    output = writer.operator(
        operator.code, operands, shape, data_type, operator.options_table, operator.options
    )
    if call.casts:
        output = writer.operator("CAST", [output], shape, "float16")
    return TfliteModel(writer.finish(list(fed), output), list(fed.values()), shape, operator.channels_last)


def _table(name: str, /, **fields: Any) -> Any:
    return getattr(schema, f"{name}T")(**fields)


class _Writer:
    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self.operators: list[Any] = []
        self.codes: list[Any] = []
        self.buffers = [_table("Buffer")]

    def tensor(self, shape: Shape, data_type: str, constant: Array | None = None) -> int:
        buffer = 0 if constant is None else len(self.buffers)
        if constant is not None:
            self.buffers.append(_table("Buffer", data=np.frombuffer(constant.tobytes(), np.uint8)))
        name = f"tensor{len(self.tensors)}"
        self.tensors.append(
            _table("Tensor", shape=list(shape), type=_TYPES[data_type], buffer=buffer, name=name)
        )
        return len(self.tensors) - 1

    def operator(
        self, name: str, inputs: list[int], shape: Shape, data_type: str, table: str = "", options: Any = None
    ) -> int:
        code, output = getattr(schema.BuiltinOperator, name), self.tensor(shape, data_type)
        operator = _table("Operator", opcodeIndex=len(self.codes), inputs=inputs, outputs=[output])
        if table:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
            operator.builtinOptions = _table(table, **options)
        self.codes.append(_table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127)))
        self.operators.append(operator)
        return output

    def finish(self, inputs: list[int], output: int) -> bytes:
        body = _table(
            "SubGraph", tensors=self.tensors, inputs=inputs, outputs=[output], operators=self.operators
        )
        model = _table("Model", version=3, operatorCodes=self.codes, subgraphs=[body], buffers=self.buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def _bias(call: Translation, name: str, channels: int) -> dict[str, Array]:
    call.take(name, None)
    bias = call.tensors.get(name, np.zeros(1, np.float16))
    if bias.size not in (1, channels) or bias.shape[-1:] not in ((), (bias.size,)):
        raise Refused("LiteRT takes one bias a channel")
    return {name: np.broadcast_to(bias.ravel(), channels)}


def _matmul(call: Translation) -> _Operator:
    return _Operator("BATCH_MATMUL", {name: call.tensors[name][None] for name in "ab"}, "BatchMatMulOptions")


def _gemm(call: Translation) -> _Operator:
    a, b = call.tensors["a"], call.tensors["b"]
    weights = b if call.take("bTranspose", False) else b.T
    inputs = {"a": a, "b": weights} | _bias(call, "c", len(weights))
    return _Operator("FULLY_CONNECTED", inputs, "FullyConnectedOptions")


def _window(call: Translation) -> dict[str, Any]:
    height, width = call.take("strides", [1, 1])
    return {"padding": schema.Padding.VALID, "strideH": height, "strideW": width}


def _conv2d(call: Translation) -> _Operator:
    inputs = {name: call.tensors[name].transpose(_TO_NHWC) for name in ("input", "filter")}
    inputs |= _bias(call, "bias", len(inputs["filter"]))
    return _Operator("CONV_2D", inputs, "Conv2DOptions", _window(call), channels_last=True)


def _conv_transpose2d(call: Translation) -> _Operator:
    inputs = {
        "shape": np.array(call.output_shapes[0], np.int32)[list(_TO_NHWC)],
        "filter": call.tensors["filter"].transpose(1, 2, 3, 0),
        "input": call.tensors["input"].transpose(_TO_NHWC),
    }
    return _Operator("TRANSPOSE_CONV", inputs, "TransposeConvOptions", _window(call), channels_last=True)


def _pool(call: Translation) -> _Operator:
    x = call.tensors["input"]
    height, width = call.take("windowDimensions", list(x.shape[2:]))
    window = _window(call) | {"filterHeight": height, "filterWidth": width}
    return _Operator(
        "AVERAGE_POOL_2D", {"input": x.transpose(_TO_NHWC)}, "Pool2DOptions", window, channels_last=True
    )


def _reduction(call: Translation) -> _Operator:
    x = call.tensors["input"]
    inputs = {"input": x, "axes": np.array(call.take("axes", list(range(x.ndim))), np.int32)}
    keep = {"keepDims": call.take("keepDimensions", False)}
    return _Operator("SUM" if call.op == "reduceSum" else "MEAN", inputs, "ReducerOptions", keep)


def _cumulative_sum(call: Translation) -> _Operator:
    inputs = {"input": call.tensors["input"], "axis": np.array(call.arguments["axis"], np.int32)}
    flags = {"exclusive": call.take("exclusive", False), "reverse": call.take("reversed", False)}
    return _Operator("CUMSUM", inputs, "CumsumOptions", flags)


def _softmax(call: Translation) -> _Operator:
    x = call.tensors["input"]
    if call.arguments["axis"] != x.ndim - 1:
        raise Refused("LiteRT's softmax is over the last axis only")
    return _Operator("SOFTMAX", {"input": x}, "SoftmaxOptions", {"beta": 1.0})


# LiteRT's L2_POOL_2D takes the mean of the squares, so it is not WebNN's l2Pool2d.
_TRANSLATORS: dict[str, Callable[[Translation], _Operator]] = {
    "matmul": _matmul,
    "gemm": _gemm,
    "conv2d": _conv2d,
    "convTranspose2d": _conv_transpose2d,
    "averagePool2d": _pool,
    "reduceSum": _reduction,
    "reduceMean": _reduction,
    "cumulativeSum": _cumulative_sum,
    "softmax": _softmax,
}
