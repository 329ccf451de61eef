"""Checks kernels and decompositions against cases, and against each other."""

from opspec_check.check.report import Report
from opspec_check.check.runner import check

__all__ = ["Report", "check"]
