"""A seeded search for inputs on which a decomposition goes wrong, driven by the definitions alone."""
