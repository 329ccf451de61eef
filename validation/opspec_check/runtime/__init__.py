"""Runs graphs: a strict MLGraphBuilder, its kernels, and a sandbox for JavaScript."""
