"""Checks kernels and decompositions against cases, and against each other."""
