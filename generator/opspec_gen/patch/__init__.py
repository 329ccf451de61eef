"""Turns a proposal into a pull request for another repository's Bikeshed source."""
