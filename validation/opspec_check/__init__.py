"""Executes op definitions: numbers, kernels, the builder, cases, search and probes."""
