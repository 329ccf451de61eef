"""Named experiments, which `opspec experiment` finds. Each module has `PROPOSAL` and `run(model)`."""
