#!/usr/bin/env bash
# `opspec build` must work away from the checkout, from a wheel and from a git URL, and give the same bytes.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$checkout/.venv/bin/pip" wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist "$checkout"

try() {
  "$checkout/.venv/bin/python" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --constraint "$checkout/constraints.txt" "$2"
  "$1/bin/opspec" build --out "$1-build"
  test -s "$1-build/accumulation-precision/index.html"
  test -s "$1-build/operators/index.html"
  echo "opspec build works from a $1 install"
}

try wheel dist/opspec-*.whl
try git "git+file://$checkout"
diff --recursive --brief wheel-build git-build
