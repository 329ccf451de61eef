"""Language models as WebNN graphs on the emulated backend."""
