"""The values that WebNN works on: data types, tensors, calls and graphs.

Start at `graph.py`. `webidl.py` converts JavaScript's values to the types of Web IDL, and `wording.py` spells
values for messages.
"""
