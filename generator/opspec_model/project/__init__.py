"""Loads a project's folders of definitions, proposals and backend records.

Start at `loader.py`, which gives a `Catalog`. That makes the model for any set of proposals.
"""
