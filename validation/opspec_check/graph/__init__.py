"""The strict MLGraphBuilder: it converts and validates each call as a browser must, and computes at once."""
