"""Executes op definitions and the spec's text, and judges the results.

`check` and `audit` are the two jobs; start at `check/jobs.py`. They get their calls from `cases`, from
`search`, which tries snippets, and from `step_trials`, which tries steps. `runtime` computes those calls.
"""
