"""The one source of calls that an op's definition allows or nearly allows, and the one shrinker.

Start at `drafts.py`, which mends drawn values until `oracle.py` finds the call valid. `generation.py` grows
those into the calls that steps are tried on, and `shrink.py` makes any call small, with or without data.
"""
