"""Benchmarks, found by file name.

Each has a docstring, `run() -> dict` and `report(result) -> str`. `run` may take `model`, the loaded
definitions, and `evaluate`, the public function. A result whose `meetsTargets` is false fails the command.
"""
