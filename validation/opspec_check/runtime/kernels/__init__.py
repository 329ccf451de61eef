"""What each op means, as short numpy code that computes in float64.

Start at `table.py`, which says how a kernel is declared and called. A kernel never calls a decomposition.
"""
