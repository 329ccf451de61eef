"""Named experiments, which `opspec experiment` finds.

Each module has `PROPOSAL`, whose evidence it writes, and `run(model)`. `ones.py` is a short example.
"""
