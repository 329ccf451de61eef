"""Graph cases: reading, running and judging them."""
