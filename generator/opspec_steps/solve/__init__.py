"""Runs an op's steps on unknown sizes and options, to find calls and to prove that two texts agree.

Start at `exploration.py`, which runs the interpreter once for each way through the steps. `inputs.py` makes
the unknown call, and `compilers.py` and `operations.py` teach the interpreter its values, which are made of
`formulas.py`. `comparison.py` lays the ways through two texts side by side, and asks `solver.py` only where
their formulas differ.
"""
