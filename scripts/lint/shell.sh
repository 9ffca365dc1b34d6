# shellcheck shell=bash
find scripts .ci -type f -exec shellcheck {} +
