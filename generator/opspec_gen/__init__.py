"""Prints everything that comes from the model.

`render` makes pages, IDL and tables, and `patch` makes a pull request for the spec. `drift.py` compares a
spec's IDL and limits with the definitions, and `importer` turns those differences into a proposal. Start at
`render/output.py`.
"""
