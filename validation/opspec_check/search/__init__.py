"""A seeded search for inputs on which a decomposition goes wrong, driven by the definitions alone."""

from opspec_check.search.driver import search_ops
from opspec_check.search.findings import Finding
from opspec_check.search.report import Report, cases_text

__all__ = ["Finding", "Report", "cases_text", "search_ops"]
