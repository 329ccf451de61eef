"""Verdicts: one runner of cases, one diagnosis, the search and the audit."""
