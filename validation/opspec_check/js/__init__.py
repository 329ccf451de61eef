"""Running JavaScript that nobody has vouched for."""
