"""Llama and GPT-2 in WebNN's ops. Each maps a sequence of tokens to the logits at every position."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from opspec_evidence.language_model.checkpoint import Checkpoint
from opspec_evidence.language_model.network_builder import NetworkBuilder, Role
from opspec_evidence.language_model.normalizations import RMS_LOWERINGS
from opspec_model.values.operand import Operand


class Network(ABC):
    """Activations are [tokens, width]. `lowering` says how the normalizations are written."""

    LOWERINGS: ClassVar[tuple[str, ...]]
    """The first is the default."""

    def __init__(self, checkpoint: Checkpoint, graph: NetworkBuilder, lowering: str) -> None:
        self.config, self.weights = checkpoint.config, checkpoint.weights
        self.graph, self.op, self.lowering = graph, graph.op, lowering
        self.largest_activation = 0.0

    @abstractmethod
    def logits(self, tokens: Sequence[int]) -> Operand: ...

    @abstractmethod
    def _normalized(self, x: Operand, name: str) -> Operand: ...

    def _normalize(self, x: Operand, name: str, place: str) -> Operand:
        self.largest_activation = max(self.largest_activation, float(np.abs(x.data.astype(np.float32)).max()))
        self.graph.place = f"normalization before {place}"
        normalized = self._normalized(x, name)
        self.graph.place = place
        return normalized

    def _weight(self, name: str) -> Operand:
        return self.graph.constant(self.weights[name])

    def _look_up(self, table: str, rows: Sequence[int]) -> Operand:
        return self.op("gather", self._weight(table), self.graph.constant(np.array(rows), "int32"))

    def _times_transposed(self, x: Operand, name: str, role: Role = "projection") -> Operand:
        return self.graph.sum(role, "matmul", x, self.op("transpose", self._weight(name)))

    def _heads(self, x: Operand, groups: int, size: int) -> Operand:
        """[groups, heads in a group, tokens, size]. The heads of a group share their keys and values."""
        tokens, width = x.shape
        split = self.op("reshape", x, [tokens, groups, width // (groups * size), size])
        return self.op("transpose", split, {"permutation": [1, 2, 0, 3]})

    def _attend(self, query: Operand, key: Operand, value: Operand) -> Operand:
        graph, (groups, heads, tokens, size) = self.graph, query.shape
        query = self.op("mul", query, graph.constant(size**-0.5))
        key = self.op("transpose", key, {"permutation": [0, 1, 3, 2]})
        scores = graph.sum("attention", "matmul", query, key)
        # A finite mask leaves every infinity a sign of overflow.
        lowest = graph.constant(float(np.finfo(graph.data_type).min))
        scores = self.op("where", graph.constant(np.tri(tokens, dtype=np.uint8), "uint8"), scores, lowest)
        mixed = graph.sum("attention", "matmul", graph.sum("softmax", "softmax", scores, 3), value)
        by_token = self.op("transpose", mixed, {"permutation": [2, 0, 1, 3]})
        return self.op("reshape", by_token, [tokens, groups * heads * size])


class Llama(Network):
    """The network is as SmolLM2 uses it: tied embeddings, no biases, and unscaled rotary positions."""

    LOWERINGS = tuple(RMS_LOWERINGS)

    def logits(self, tokens: Sequence[int]) -> Operand:
        x = self._look_up("model.embed_tokens.weight", tokens)
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            y = self._normalize(x, f"{layer}.input_layernorm", f"layer {index}'s attention")
            x = self.op("add", x, self._attention(y, f"{layer}.self_attn"))
            y = self._normalize(x, f"{layer}.post_attention_layernorm", f"layer {index}'s MLP")
            x = self.op("add", x, self._mlp(y, f"{layer}.mlp"))
        x = self._normalize(x, "model.norm", "the logits")
        return self._times_transposed(x, "model.embed_tokens.weight", "logits")

    def _normalized(self, x: Operand, name: str) -> Operand:
        unit = RMS_LOWERINGS[self.lowering](self.graph, x, self.config["rms_norm_eps"])
        return self.op("mul", unit, self._weight(f"{name}.weight"))

    def _attention(self, x: Operand, name: str) -> Operand:
        groups, size = self.config["num_key_value_heads"], x.shape[1] // self.config["num_attention_heads"]
        query, key, value = (
            self._heads(self._times_transposed(x, f"{name}.{part}_proj.weight"), groups, size)
            for part in "qkv"
        )
        mixed = self._attend(self._rotated(query), self._rotated(key), value)
        return self._times_transposed(mixed, f"{name}.o_proj.weight")

    def _rotated(self, x: Operand) -> Operand:
        *outer, tokens, size = x.shape
        base = self.config.get("rope_parameters", self.config)["rope_theta"]
        angles = np.outer(range(tokens), base ** (-np.arange(0, size, 2) / size))
        cos, sin = self.graph.constant(np.cos(angles)), self.graph.constant(np.sin(angles))
        a, b = (
            self.op("slice", x, [0, 0, 0, start], [*outer, tokens, size // 2]) for start in (0, size // 2)
        )
        first = self.op("sub", self.op("mul", a, cos), self.op("mul", b, sin))
        second = self.op("add", self.op("mul", b, cos), self.op("mul", a, sin))
        return self.op("concat", [first, second], 3)

    def _mlp(self, x: Operand, name: str) -> Operand:
        gate, up = (self._times_transposed(x, f"{name}.{part}_proj.weight") for part in ("gate", "up"))
        gated = self.op("mul", self.op("mul", gate, self.op("sigmoid", gate)), up)
        return self._times_transposed(gated, f"{name}.down_proj.weight")


class Gpt2(Network):
    LOWERINGS = ("layerNormalization", "casts")

    def logits(self, tokens: Sequence[int]) -> Operand:
        positions = self._look_up("transformer.wpe.weight", range(len(tokens)))
        x = self.op("add", self._look_up("transformer.wte.weight", tokens), positions)
        for index in range(self.config["n_layer"]):
            layer = f"transformer.h.{index}"
            y = self._normalize(x, f"{layer}.ln_1", f"layer {index}'s attention")
            x = self.op("add", x, self._attention(y, f"{layer}.attn"))
            y = self._normalize(x, f"{layer}.ln_2", f"layer {index}'s MLP")
            y = self._gelu(self._affine(y, f"{layer}.mlp.c_fc"))
            x = self.op("add", x, self._affine(y, f"{layer}.mlp.c_proj"))
        x = self._normalize(x, "transformer.ln_f", "the logits")
        return self._times_transposed(x, "transformer.wte.weight", "logits")

    def _normalized(self, x: Operand, name: str) -> Operand:
        operands = [x, self._weight(f"{name}.weight"), self._weight(f"{name}.bias")]
        casts = self.lowering == "casts"
        y, scale, bias = (self.op("cast", operand, "float32") if casts else operand for operand in operands)
        epsilon = self.config["layer_norm_epsilon"]
        y = self.graph.sum("normalization", "layerNormalization", y, scale=scale, bias=bias, epsilon=epsilon)
        return self.op("cast", y, x.data_type) if casts else y

    def _affine(self, x: Operand, name: str) -> Operand:
        product = self.graph.sum("projection", "matmul", x, self._weight(f"{name}.weight"))
        return self.op("add", product, self._weight(f"{name}.bias"))

    def _attention(self, x: Operand, name: str) -> Operand:
        (tokens, width), heads = x.shape, self.config["n_head"]
        joined = self._affine(x, f"{name}.c_attn")
        parts = (self.op("slice", joined, [0, index * width], [tokens, width]) for index in range(3))
        mixed = self._attend(*(self._heads(part, heads, width // heads) for part in parts))
        return self._affine(mixed, f"{name}.c_proj")

    def _gelu(self, x: Operand) -> Operand:
        """GPT-2's tanh approximation, as a sigmoid. That is flat beyond the clamp, which keeps x³ finite."""
        slope = 2 * math.sqrt(2 / math.pi)
        near = self.op("clamp", x, {"minValue": -10, "maxValue": 10})
        factor = self.op("linear", self.op("mul", near, near), {"alpha": 0.044715 * slope, "beta": slope})
        return self.op("mul", x, self.op("sigmoid", self.op("mul", near, factor)))


NETWORKS: dict[str, type[Network]] = {"llama": Llama, "gpt2": Gpt2}
