"""Studies of real backends and models. The main jobs run without them.

`probe` finds out how a backend sums, `experiments` make the figures of the proposals, `onnx_study` measures a
model, and `bench` measures opspec itself.
"""
