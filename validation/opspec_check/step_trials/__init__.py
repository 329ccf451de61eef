"""Holds algorithm steps to the definitions, on generated calls that have descriptors and no data.

Start at `comparison.py`. `calls.py` generates the calls, `oracle.py` gives the definition's answer to each,
and `versions.py` compares two versions of a text.
"""
