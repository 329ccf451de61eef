"""Runs the algorithms that are no op's, such as `build()` and `dispatch()`, on short sequences of calls.

Start at `trial.py`. `scripts.py` has the calls and what each must do, and `sequences.py` combines them.
"""
