"""Runs cases on a real runtime, and knows its listed failures. Start at `backend_runner.py`."""
