"""Holds a browser to the kernels on small graphs, where it may fold constants and fuse or drop operators.

Start at `search.py`. It takes graphs from `generation.py`, has `judge.py` compare the browser's answers,
and cuts each mismatch down with `shrink.py`. `reports.py` writes what someone could file.
"""
