#!/usr/bin/env bash
# ruff on all Python, and mypy on all but the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
bin=$(dirname "$CRAWLBOX_TEST_PYTHON")
export RUFF_NO_CACHE=true MYPY_CACHE_DIR=target/mypy

"$bin/ruff" format --check --quiet --exclude '*.md'
"$bin/ruff" check --quiet

# The SDK is checked against the bindings that it is built with, and with its own scrapy package.
bindings=target/python-bindings
rm -rf "$bindings"
"$bin/componentize-py" --quiet -d wit -w plugin --bindings-module wit_world bindings "$bindings"
export MYPYPATH=sdk/python:$bindings
sandboxed=(--config-file sdk/python/mypy.ini --explicit-package-bases)
"$bin/mypy" "${sandboxed[@]}" sdk/python/{crawlbox,parsel,scrapy,runtime}
"$bin/mypy" "${sandboxed[@]}" --scripts-are-modules examples/python/{shop,stamp}
for template in sdk/python/templates/*/plugin.py; do
  "$bin/mypy" "${sandboxed[@]}" -c "$(<"$template")"
done
unset MYPYPATH

if [[ -d bench ]]; then
  "$bin/mypy" --strict --no-error-summary --cache-dir target/mypy-bench bench
fi
