"""The job of `opspec check`: it tries kernels, decompositions and printed steps.

Start at `jobs.py`. `report.py` holds the result, and `folding.py` keeps its failures short.
"""
