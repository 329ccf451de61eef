"""Executes an op's steps on the shapes and types of a call.

Start at `interpreter.py`. It compiles each tree into closures, with `statements.py` and `terms.py`.
"""
