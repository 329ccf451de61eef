"""What `opspec explain` shows: an op's definition, and each value that a call of it computes."""
