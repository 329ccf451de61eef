"""Runs the algorithm steps of a Bikeshed source on descriptors. `interpreter.py` is the way in."""
