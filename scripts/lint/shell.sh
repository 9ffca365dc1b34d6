# shellcheck shell=bash
find scripts .ci bench/run -type f -exec shellcheck {} +
