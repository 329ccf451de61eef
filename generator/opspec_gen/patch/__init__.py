"""Turns a proposal into a pull request for the spec's Bikeshed source.

Start at `plan.py`, which edits a `Draft` in passes; `dispatch.py` sends each change to the module for its
part of the spec. `repair.py` edits steps. `kit.py` collects the patch, its tests and its description.
"""
