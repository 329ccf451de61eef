"""Finds whether the accumulator matters to an ONNX model on a real runtime, and where.

Start at `study.py`, which `opspec model` runs. `variants.py` makes the forms of the model that it compares.
"""
