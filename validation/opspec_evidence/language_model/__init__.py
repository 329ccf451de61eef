"""Language models as WebNN graphs on the emulated backend.

Start at `scenarios.py`, which lists the ways to run the networks of `networks.py`.
"""
