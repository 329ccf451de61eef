PYTHON ?= $(shell python3.12 -c '' 2>/dev/null && echo python3.12 || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: all site test test-upstream lint dev clean

# Check the decompositions, then write the proposals to build/.
all: .venv/installed
	$(BIN)/opspec build

site: dev
	$(BIN)/opspec site

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile

# The tests that replay the history of UPSTREAM, a clone of webmachinelearning/webnn.
test-upstream: dev
	UPSTREAM="$(UPSTREAM)" $(BIN)/pytest --numprocesses auto tests/history

lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --cache-dir build/import-linter

dev: .venv/installed-dev

clean:
	rm -rf build

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 12) and "opspec needs Python 3.12 or later: make PYTHON=/path/to/python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@$(BIN)/python -m compileall -q opspec generator validation
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch .venv/installed $@
