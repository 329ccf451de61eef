"""Named experiments. Each module has `PROPOSAL` and `run(model)`, and `opspec experiment` finds it by name."""
