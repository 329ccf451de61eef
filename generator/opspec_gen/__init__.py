"""The model of the op definitions, and everything that is generated from it."""
