# A workflow for the repository of the WebNN specification: .github/workflows/opspec.yml
#
# Fill in OPSPEC below. Pin a commit, so that a new release cannot fail a pull request.
# opspec-constraints.txt, beside this file, pins the packages that opspec depends on.
#
# To accept a change, put a line such as this one in the pull request's description:
#   Changes: conv2d, matmul
name: opspec

on:
  pull_request:
    # A new description may accept a change, so the job runs again when it is edited.
    types: [opened, edited, reopened, synchronize]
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
      - uses: actions/checkout@v7
        with:
          # A push may bring any number of commits.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install opspec
        run: pip install --constraint .github/workflows/opspec-constraints.txt "$OPSPEC"

      # A pull request is checked out as merged into its base branch, which is then the first parent.
      - name: Review the pull request
        if: ${{ github.event_name == 'pull_request' }}
        env:
          # opspec reads this variable itself, so no shell ever sees the description.
          OPSPEC_DESCRIPTION: ${{ github.event.pull_request.body }}
        run: opspec review --base HEAD^1 --format github
      # What reaches main has been accepted, so only a new fault fails.
      - name: Review the push
        if: ${{ github.event_name == 'push' && !github.event.created && !github.event.forced }}
        env:
          BEFORE: ${{ github.event.before }}
        run: opspec review --base "$BEFORE" --accept all --format github
