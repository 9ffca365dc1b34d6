#!/usr/bin/env bash
# Checks the JavaScript, Go and C sources, and the Rust that is in no crate.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
tools=${CRAWLBOX_DEV_TOOLS:-$HOME/.cache/crawlbox-dev}
PATH=$tools/go/bin:$tools/js/node_modules/.bin:$PATH

tsc -p scripts/lint
prettier --log-level warn --print-width 120 --check {sdk,examples,tests/languages}/js

gofmt -d {sdk,examples,tests/languages}/go | (! grep .)
for module in sdk/go examples/go/* tests/languages/go; do
  GOOS=wasip1 GOARCH=wasm go vet -C "$module" ./...
done

find {sdk,examples,tests/languages}/c -name '*.[ch]' -exec clang-format-19 --dry-run -Werror {} +

rustfmt --edition 2024 --check sdk/rust/templates/*/src/lib.rs tests/languages/rust/src/lib.rs
