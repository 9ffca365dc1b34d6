# shellcheck shell=bash
find scripts .ci bench/run -type f ! -name '*.json' -exec shellcheck {} +
