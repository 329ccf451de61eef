"""Small graphs that show how a real backend sums, and the inference from their results.

Start at `suite.py`, which builds the probes. `inference.py` judges what a backend gave.
"""
