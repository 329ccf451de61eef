"""Turns the text of algorithms into trees.

`algorithms.py` finds each algorithm and its numbered list. `grammar.py` then reads each sentence, by the
tables of the `*_phrases.py` modules, and `references.py` resolves its pronouns.
Start at `grammar.py`.
"""
