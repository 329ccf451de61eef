"""Number formats, emulated accumulators, and the error bound that they must keep.

Start at `accumulator.py`, which describes a way to sum. `sums.py` sums in that way, by `plain.py` or, for
large inputs, by `compiled`.
"""
