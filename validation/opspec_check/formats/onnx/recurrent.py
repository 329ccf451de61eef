"""gru, lstm and their cells. A cell is a sequence of one step."""

from typing import Any

import numpy as np

from opspec_check.formats.onnx.nodes import Nodes, OnnxCall, OnnxValue, Translator, filled
from opspec_check.runtime.errors import NotExecuted

_DIRECTIONS = {"forward": "forward", "backward": "reverse", "both": "bidirectional"}
_ACTIVATIONS = {"relu", "sigmoid", "tanh"}


def _recurrent(nodes: Nodes, call: OnnxCall) -> OnnxValue | list[OnnxValue]:
    is_cell, is_gru = call.op.endswith("Cell"), call.op.startswith("gru")
    size, gates = call["hiddenSize"], "zrn" if is_gru else "iofg"
    layout = call.choice("layout", {layout: layout for layout in ("zrn", "rzn", "iofg", "ifgo")})
    direction = "forward" if is_cell else call.choice("direction", _DIRECTIONS)
    count = 2 if direction == "bidirectional" else 1

    def operand(name: str) -> Any:
        x = call[name]
        return nodes.reshape(x, [1, *x.shape]) if x and is_cell else x

    def in_onnx_order(name: str) -> OnnxValue:
        packed: OnnxValue | None = operand(name)
        if packed is None:
            return filled(0, call["input"].data_type, [count, len(gates) * size])
        if layout != gates:
            parts = nodes.add_with_outputs("Split", len(gates), packed, [size] * len(gates), axis=1)
            return nodes.add("Concat", *(parts[layout.index(gate)] for gate in gates), axis=1)
        return packed

    biases = None
    if call["bias"] or call["recurrentBias"]:
        biases = nodes.add("Concat", in_onnx_order("bias"), in_onnx_order("recurrentBias"), axis=1)
    names = ("hiddenState", "cellState") if is_cell else ("initialHiddenState", "initialCellState")
    states = names[: 1 if is_gru else 2]
    inputs = [operand("input"), in_onnx_order("weight"), in_onnx_order("recurrentWeight"), biases, None]
    inputs += map(operand, states)
    attributes = {"hidden_size": size, "direction": direction}
    if activations := call["activations"]:
        if not _ACTIVATIONS.issuperset(activations):
            raise NotExecuted(f"the activations {', '.join(activations)} are not written as ONNX")
        attributes["activations"] = [name.capitalize() for name in activations] * count
    if is_gru:
        attributes["linear_before_reset"] = int(call["resetAfter"])
    else:
        _require_no_output_peephole(call["peepholeWeight"])
        inputs.append(operand("peepholeWeight"))

    sequence, *last = nodes.add_with_outputs(
        "GRU" if is_gru else "LSTM", 1 + len(states), *inputs, **attributes
    )
    if is_cell:
        return [nodes.reshape(state, call.output.shape) for state in last]
    return [*last, sequence] if call["returnSequence"] else last


def _require_no_output_peephole(weights: OnnxValue | None) -> None:
    if weights and (weights.constant is None or np.split(weights.constant, 3, axis=-1)[1].any()):
        raise NotExecuted("ONNX's output peephole sees the new cell state, and WebNN's the old one")


TRANSLATORS: dict[str, Translator] = dict.fromkeys(["gru", "gruCell", "lstm", "lstmCell"], _recurrent)
