"""Measures how far a result is off, what is allowed, and which operation is to blame.

`diagnosis.py` finds the blame, by running a graph again in the other arithmetics of `arithmetics.py`.
"""
