"""What `opspec explain` shows.

`definition.py` describes an op. `inputs.py` reads a call from the command line, and `report.py` shows each
value that the call computes.
"""
