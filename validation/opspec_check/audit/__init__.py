"""Puts the decompositions of any Bikeshed source through the search."""
