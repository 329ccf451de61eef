"""Puts the decompositions of any Bikeshed source through the search."""

from opspec_check.audit.result import Audit, audit

__all__ = ["Audit", "audit"]
