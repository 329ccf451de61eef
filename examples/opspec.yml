# A workflow for the repository of the WebNN specification: .github/workflows/opspec.yml
#
# 1. Fill in OPSPEC below. Pin a commit, so that a new release cannot fail a pull request.
# 2. Record today's findings, give each entry its reason, and commit the file:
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
      # A pull request is checked out as merged into its base branch, which is then the first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Take the spec of the base branch
        if: ${{ github.event_name == 'pull_request' }}
        run: git show HEAD^1:index.bs > base.bs
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - id: install
        name: Install opspec
        run: pip install "$OPSPEC"

      # Each of these runs even if an earlier one fails, so that one run shows every fault.
      - name: Compare the steps and the snippets with the base branch
        if: ${{ github.event_name == 'pull_request' }}
        run: opspec audit index.bs --against base.bs --baseline opspec-baseline.yaml --format github
      - name: Execute the steps and the snippets
        if: ${{ github.event_name != 'pull_request' }}
        run: opspec audit index.bs --baseline opspec-baseline.yaml --format github
      - name: Compare the IDL and the limits with the definitions
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: opspec drift index.bs --format github
      - name: Check the definitions, this repository's opdefs/ included
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: opspec check --format github
