"""Runs a case by kernel, by decomposition or by steps, and judges the result. Start at `runner.py`."""
