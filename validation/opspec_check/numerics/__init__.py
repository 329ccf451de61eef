"""Number formats, emulated accumulators, and the error bound that they must keep."""
