"""Lays a proposal's `changes.yaml` over the definitions.

Start at `apply.py`. `merge.py` merges one entry, `renames.py` carries a new name through the rest, and
`inherited.py` adjusts what a change leaves unsaid.
"""
