"""The typed front end for a definition's JavaScript.

`reader.py` turns an expression into the terms of `terms.py`; start there. `facts.py` drops what earlier steps
have settled. `definition.py` holds the terms of one op.
"""
