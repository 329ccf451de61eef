"""Says what an edit of a specification changes. The earlier text is the reference, and no YAML is needed.

Start at `result.py`. `edits.py` finds the edited places and what they reach. `ops.py` compares an op with
the solver, and `core.py` the other methods on the sequences of calls that `partings.py` plays. `blame.py`
puts each result at its edit.
"""
