"""Finds the faults of any Bikeshed source, in its decompositions and in its steps.

Start at `result.py`. `functions.py` searches the decompositions, `algorithms.py` runs the steps, and
`baseline.py` sets aside the faults that are known.
"""
