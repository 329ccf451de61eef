"""The parts of `opspec serve`: one that rebuilds, and one that answers the browser."""
