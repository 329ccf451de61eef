"""Holds algorithm steps to the definitions, on generated calls that have descriptors and no data.

Start at `comparison.py`. `verdicts.py` judges one call, and `versions.py` compares two versions of a text.
"""
