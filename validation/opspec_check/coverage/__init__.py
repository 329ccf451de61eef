"""Measures what tests reach of a text's steps, and writes the tests that are missing.

Start at `result.py`. `trials.py` runs one op's calls on its steps and on their mutations, `existing.py` finds
the calls that WPT makes, and `suites.py` chooses new ones among those of `finder.py`.
"""
