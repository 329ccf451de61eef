"""Writes a graph as an ONNX model.

Start at `writer.py`; each other module translates a family of ops. The package `onnx` is optional, so import
the writer only where it is used.
"""
