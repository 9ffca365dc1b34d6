# shellcheck shell=bash
# The servers that jobs are shared through. The tests start their own.
apt_install redis-server
[ -x "$CRAWLBOX_DEV_TOOLS/valkey/bin/valkey-server" ] ||
  micromamba create -y -q -p "$CRAWLBOX_DEV_TOOLS/valkey" -c conda-forge valkey-server
export CRAWLBOX_TEST_VALKEY=$CRAWLBOX_DEV_TOOLS/valkey/bin/valkey-server
