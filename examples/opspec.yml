# A workflow for the repository of the WebNN specification: .github/workflows/opspec.yml
#
# 1. Fill in OPSPEC below. Pin a commit, so that a new release cannot fail a pull request.
# 2. Record today's findings, give each its reason, and commit the file:
#      opspec audit index.bs --baseline opspec-baseline.yaml --write-baseline
name: opspec

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  OPSPEC: git+https://HOST/OWNER/opspec@COMMIT

jobs:
  opspec:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - id: install
        name: Install opspec
        run: pip install "$OPSPEC"

      # Each of the three runs even if an earlier one fails, so that one run shows every fault.
      - name: Execute the spec's snippets
        run: opspec audit index.bs --baseline opspec-baseline.yaml --format github
      - name: Compare the IDL and the limits with the definitions
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: opspec drift index.bs --format github
      - name: Check the definitions, this repository's opdefs/ included
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: opspec check --format github
