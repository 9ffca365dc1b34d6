# shellcheck shell=bash
# The compilers and checkers for plugins in Rust, JavaScript, Go and C. Node.js 26 and npm must be there.
apt_install clang-19 lld-19 clang-format-19 wasi-libc libclang-rt-19-dev-wasm32
[ -x "$CRAWLBOX_DEV_TOOLS/go/bin/go" ] ||
  micromamba create -y -q -p "$CRAWLBOX_DEV_TOOLS/go" -c conda-forge go-nocgo=1.26
[ -x "$CRAWLBOX_DEV_TOOLS/js/node_modules/.bin/prettier" ] ||
  npm install --silent --save-exact --prefix "$CRAWLBOX_DEV_TOOLS/js" typescript@7.1.2 prettier@3.10.3

# scripts/wasm-cargo fills rust-wasm where rustup has no Wasm target.
export CRAWLBOX_TEST_COMPILERS=$CRAWLBOX_DEV_TOOLS/go/bin:$CRAWLBOX_DEV_TOOLS/rust-wasm/bin
