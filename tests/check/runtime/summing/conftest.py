"""Seeded, valid calls of each op that this folder tests, and ways to run them."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
import pytest

from opspec_check.runtime.builder import Builder, as_list


@dataclass
class Trial:
    op: str
    arguments: list
    options: dict

    def map(self, function):
        """The same call with each tensor replaced."""

        def each(value):
            return function(value) if isinstance(value, np.ndarray) else value

        options = {name: each(value) for name, value in self.options.items()}
        return Trial(self.op, [each(value) for value in self.arguments], options)

    def astype(self, dtype):
        return self.map(lambda x: x.astype(dtype))

    def with_options(self, **options):
        return replace(self, options=self.options | options)

    def call(self, builder, via="kernel", prepare=lambda operand: operand):
        bound = self.map(lambda x: prepare(builder.input(x)))
        values = [*bound.arguments, bound.options]
        call = builder.bind(builder.model.op(self.op), values)
        return as_list(builder.apply(call) if via == "kernel" else builder.decompose(call))

    def run(self, model, via="kernel", profile=None):
        return [output.data for output in self.call(Builder(model, profile), via)]


class Draw:
    def __init__(self, op, scale):
        self.op, self.scale, self.rng = op, scale, np.random.default_rng(zlib.crc32(op.encode()))

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def ints(self, low, high, count):
        return [self.int(low, high) for _ in range(count)]

    def pick(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def size(self):
        """The length of a sum."""
        return self.int(1, 4) * self.scale

    def tensor(self, *shape):
        return np.asarray(self.rng.standard_normal(shape), np.float32)

    def laid_out(self, layout, sizes):
        return self.tensor(*(sizes[letter] for letter in layout))

    def some(self, **options):
        return {name: value for name, value in options.items() if self.rng.random() < 0.65}

    def axes(self, rank):
        return self.rng.permutation(rank)[: self.int(0, rank)].tolist()

    def matmul(self):
        k, batch = self.size(), self.ints(1, 3, 2)
        left, right = ([self.pick(1, size) for size in batch[self.int(0, 2) :]] for _ in "ab")
        return [self.tensor(*left, self.int(1, 4), k), self.tensor(*right, k, self.int(1, 4))], {}

    def gemm(self):
        m, k, n = self.int(1, 4), self.size(), self.int(1, 4)
        c = self.tensor(*self.pick([], [n], [m, 1], [m, n]))
        options = self.some(
            c=c, alpha=self.pick(0.3, -2), beta=self.pick(0, 1.7), aTranspose=True, bTranspose=True
        )
        a, b = self.tensor(m, k), self.tensor(k, n)
        return [a.T if "aTranspose" in options else a, b.T if "bTranspose" in options else b], options

    def sliding(self, window):
        """Options for a window, and input sizes that leave room for it."""
        rank = len(window)
        options = self.some(
            padding=self.ints(0, 3, 2 * rank), strides=self.ints(1, 4, rank), dilations=self.ints(1, 3, rank)
        )
        dilations = options.get("dilations", [1] * rank)
        return options, [(t - 1) * d + self.int(1, 5) for t, d in zip(window, dilations, strict=True)]

    def convolution(self, spatial, input_layouts, filter_layouts):
        window, groups, i, o = self.ints(1, 3, len(spatial)), self.int(1, 3), self.size(), self.int(1, 3)
        options, sizes = self.sliding(window)
        options |= self.some(bias=self.tensor(o * groups)) | {"groups": groups}
        options |= {"inputLayout": self.pick(*input_layouts), "filterLayout": self.pick(*filter_layouts)}
        image = dict(zip(spatial, sizes, strict=True), n=self.int(1, 2), c=i * groups)
        channels = {"i": i * groups, "o": o} if self.op == "convTranspose2d" else {"i": i, "o": o * groups}
        taps = dict(zip(spatial, window, strict=True)) | channels
        return [
            self.laid_out(options["inputLayout"], image),
            self.laid_out(options["filterLayout"], taps),
        ], options

    def conv2d(self):
        return self.convolution("hw", ["nchw", "nhwc"], ["oihw", "hwio", "ohwi", "ihwo"])

    def conv3d(self):
        return self.convolution("dhw", ["ncdhw", "ndhwc"], ["oidhw", "dhwio", "odhwi", "idhwo"])

    def convTranspose2d(self):
        (x, filter), options = self.convolution("hw", ["nchw", "nhwc"], ["iohw", "hwoi", "ohwi"])
        options |= self.some(outputPadding=[self.int(0, s - 1) for s in options.get("strides", [1, 1])])
        shortest = min(x.shape[options["inputLayout"].index(axis)] for axis in "hw")
        if "padding" in options:  # it must leave some output
            options["padding"] = [min(size, (shortest - 1) // 2) for size in options["padding"]]
        return [x, filter], options

    def pool(self):
        window = self.ints(2, 4, 2)
        options, (h, w) = self.sliding(window)
        options |= {"layout": self.pick("nchw", "nhwc"), "outputShapeRounding": self.pick("floor", "ceil")}
        if "padding" in options:  # ONNX Runtime refuses as much padding as the window has taps
            options["padding"] = [size % window[i // 2] for i, size in enumerate(options["padding"])]
        x = self.laid_out(options["layout"], {"n": self.int(1, 2), "c": self.int(1, 3), "h": h, "w": w})
        return [x], options | {"windowDimensions": window}

    def reduce(self):
        x = self.tensor(*[*self.ints(1, 3, 3), self.size()][self.int(0, 4) :])
        x = np.asarray(np.abs(x)) if self.op == "reduceLogSum" else x
        return [x], self.some(axes=self.axes(x.ndim), keepDimensions=True)

    def softmax(self):
        x = self.tensor(*[self.int(1, 3), self.size(), self.size()][self.int(0, 2) :])
        return [x, self.int(0, x.ndim - 1)], {}

    def cumulativeSum(self):
        return self.softmax()[0], self.some(exclusive=True, reversed=True)

    def affine(self, *shape):
        return self.some(scale=self.tensor(*shape), bias=self.tensor(*shape), epsilon=0.125)

    def batchNormalization(self):
        x, axis = self.softmax()[0]
        size = x.shape[axis]
        return [x, self.tensor(size), np.abs(self.tensor(size))], self.affine(size) | {"axis": axis}

    def instanceNormalization(self):
        layout, sizes = self.pick("nchw", "nhwc"), {"n": 2, "c": self.int(1, 3), "h": 3, "w": self.size()}
        return [self.laid_out(layout, sizes)], self.affine(sizes["c"]) | {"layout": layout}

    def layerNormalization(self):
        x = self.tensor(*[3, 4, 1, self.size() + 2][self.int(0, 4) :])
        options = self.some(axes=self.axes(x.ndim))
        return [x], options | self.affine(*(x.shape[axis] for axis in options.get("axes", range(1, x.ndim))))

    def recurrent(self):
        is_lstm, is_cell = self.op.startswith("lstm"), self.op.endswith("Cell")
        steps, batch, features, hidden = self.int(1, 4), self.int(1, 3), self.size(), self.int(1, 3)
        direction, rows = self.pick("forward", "backward", "both"), (3 + is_lstm) * hidden
        lead = [] if is_cell else [2 if direction == "both" else 1]
        weights = [self.tensor(*lead, rows, size) / np.float32(size) for size in (features, hidden)]
        states = [self.tensor(*lead, batch, hidden) for _ in range(1 + is_lstm)]
        activations = [self.pick("sigmoid", "tanh"), *(self.pick("relu", "sigmoid", "tanh") for _ in states)]
        options = self.some(
            bias=self.tensor(*lead, rows), recurrentBias=self.tensor(*lead, rows), activations=activations
        )
        if is_lstm:
            options |= self.some(layout="ifgo", peepholeWeight=self.tensor(*lead, 3 * hidden))
        else:
            options |= self.some(layout="rzn", resetAfter=False)
        if is_cell:
            return [self.tensor(batch, features), *weights, *states, hidden], options
        initial = dict(zip(["initialHiddenState", "initialCellState"], states, strict=False))
        options |= self.some(returnSequence=True, **initial) | {"direction": direction}
        return [self.tensor(steps, batch, features), *weights, steps, hidden], options


@pytest.fixture(scope="session")
def trials():
    """`trials("gru", 20)` gives float32 calls; `scale` lengthens their sums."""

    def draw(op, count, scale=1):
        kinds = {"reduce": "reduce", "Pool": "pool", "gru": "recurrent", "lstm": "recurrent"}
        make = getattr(Draw(op, scale), next((kind for part, kind in kinds.items() if part in op), op))
        return [Trial(op, *make()) for _ in range(count)]

    return draw
