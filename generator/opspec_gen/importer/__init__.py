"""Writes the changes that make the definitions match a spec's IDL and limits.

Start at `run.py`. It guesses renames first, then turns each difference that drift finds into an entry of a
changes file, which `sheet.py` writes.
"""
