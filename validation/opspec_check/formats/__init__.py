"""Reads and writes cases and graphs: as JSON, as web-platform-tests, and as ONNX.

Start at `case_files.py`, which loads the cases under any path.
"""
