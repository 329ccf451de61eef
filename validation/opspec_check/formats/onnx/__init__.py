"""Writes a graph as an ONNX model. It needs the package `onnx`, so import `writer` late."""
