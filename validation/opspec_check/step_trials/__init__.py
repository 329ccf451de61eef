"""Holds algorithm steps to the definitions, on generated calls that have descriptors and no data."""
