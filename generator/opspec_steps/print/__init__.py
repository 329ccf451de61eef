"""Turns an op's definition into a tree of steps, and a tree into text.

`expressions` reads the definition's JavaScript. `method.py` arranges an op's steps; start there. It uses
`compiler.py` and `phrases.py` to lower each expression into the tree. Only `stringifier.py` chooses words.
"""
