"""The one reader of Bikeshed sources: blocks, IDL, functions, tables and sections.

Start at `spec.py`. Numbered steps are read by `opspec_steps`.
"""
