"""Readers of the languages that users write: YAML, JavaScript and Bikeshed.

Each keeps the line of everything that it reads. Start at `yaml_reader.py` or `bikeshed/spec.py`.
"""
