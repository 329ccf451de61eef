#!/usr/bin/env bash
# The three jobs as the manual prints them, on copies of the specification and of WPT: jobs.sh WEBNN WPT
set -euo pipefail
webnn=$(cd "$1" && pwd)
wpt=$(cd "$2" && pwd)
checkout=$(cd "$(dirname "$0")/.." && pwd)
PATH="$checkout/.venv/bin:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/webnn/tools" "$scratch/work"
cp "$webnn/index.bs" "$scratch/webnn"
cp "$webnn/tools/lint.mjs" "$webnn/tools/package.json" "$scratch/webnn/tools"
chmod -R u+w "$scratch/webnn"
git -C "$scratch/webnn" init --quiet
git -C "$scratch/webnn" add index.bs
npm install --prefix "$scratch/webnn/tools" --silent --no-audit --ignore-scripts

cd "$scratch/work"
opspec check --deep --wpt "$wpt"

for manifest in "$checkout"/spec/*/proposal.yaml; do
  name=$(basename "$(dirname "$manifest")")
  opspec propose "$name" --upstream ../webnn --wpt "$wpt" --out kit
  (
    cd ../webnn
    git apply ../work/kit/spec.patch
    bikeshed --no-update --quiet --die-on=warning spec index.bs index.html
    # The lint prints some errors and still exits with 0.
    said=$(node tools/lint.mjs 2>&1) && [ "$said" = "Linting succeeded." ] || { echo "$said"; exit 1; }
    git checkout --quiet index.bs
  )
  echo "$name: the patch applies, builds and passes the lint"
done
