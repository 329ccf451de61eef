"""A seeded search for inputs on which a decomposition goes wrong, driven by the definitions alone.

Start at `hunt.py`. `plan.py` orders the calls to try, `judge.py` finds what is wrong with a result, and
`examples.py` makes the example small.
"""
