"""Runs graphs: a strict MLGraphBuilder, its kernels, and a sandbox for JavaScript.

Start at `builder.py`. It validates a call by `calls.py`, and computes it by a kernel, by the op's reference,
or by its decomposition in `sandbox.py`.
"""
