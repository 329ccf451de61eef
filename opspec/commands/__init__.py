"""The commands. Each module is one, and `cli.py` imports only the one that is asked for.

A command has a docstring, which is its help, `configure(parser)`, which declares its flags, and `run(args,
project)`, which returns the exit status. `check.py` is a short example.
"""
