"""Runs a case by kernel, by decomposition or by steps, and judges the result.

Start at `runner.py`. `definition_runner.py` asks more of the definitions, and `failures.py` words what fails.
"""
