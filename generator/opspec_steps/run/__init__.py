"""Executes steps.

Start at `interpreter.py`, which runs one op on the shapes and types of a call. It compiles each tree into
closures, with `statements.py` and `terms.py`. `agent.py` runs the whole text, from `createContext()` to
`dispatch()`, and `host.py` has what the text leaves to an implementation.
"""
