"""Benchmarks, found by file name.

Each has a docstring, `run() -> dict` and `report(result) -> str`. `run` may take `model`, the loaded
definitions, `evaluate`, the public function, and the paths `wpt` and `upstream`.
A result whose `meetsTargets` is false fails the command.
"""
