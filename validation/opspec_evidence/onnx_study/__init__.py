"""Whether the accumulator matters to an ONNX model on a real runtime, and where: `opspec model`."""
