"""Small graphs that show how a real backend sums, and the inference from their results."""
