"""Writes the changes that make the definitions match a spec's IDL and limits. `run.py` is the way in."""
