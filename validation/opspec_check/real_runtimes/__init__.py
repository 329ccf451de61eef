"""Runs cases on a real runtime, and knows its listed failures.

Start at `backend_runner.py`. `runners.py` starts the runner of a backend, for ONNX or for a browser.
"""
