# shellcheck shell=bash
# Source this from the repository root. It installs the published Web IDL that `opspec drift` is tested against.
# With a new version, update the list of later changes in tests/commands/test_drift.py.

opspec_webref=3.85.0
export OPSPEC_WEBREF_IDL="$PWD/.ci/tools/webref/node_modules/@webref/idl"
if ! grep -qs "\"version\": \"$opspec_webref\"" "$OPSPEC_WEBREF_IDL/package.json"; then
  npm install --prefix "$PWD/.ci/tools/webref" --no-audit --no-fund --no-package-lock --ignore-scripts \
    "@webref/idl@$opspec_webref" || return
fi
unset opspec_webref
