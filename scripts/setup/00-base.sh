# shellcheck shell=bash
# What the other setup scripts build on: Debian's packages and a Python environment.
mkdir -p "$CRAWLBOX_DEV_TOOLS"

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  local package missing=() as_root=()
  command -v dpkg-query >/dev/null || { echo "Not a Debian system; these must be installed: $*" >&2; return; }
  for package in "$@"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# pip_install REQUIREMENT...: into the environment of $CRAWLBOX_TEST_PYTHON.
pip_install() { "$CRAWLBOX_TEST_PYTHON" -m pip install -q --disable-pip-version-check "$@"; }

export CRAWLBOX_TEST_PYTHON=$CRAWLBOX_DEV_TOOLS/venv/bin/python
export PATH=$PATH:$CRAWLBOX_DEV_TOOLS/venv/bin
[ -x "$CRAWLBOX_TEST_PYTHON" ] || python3 -m venv "$CRAWLBOX_DEV_TOOLS/venv"

apt_install postgresql-doc-15 python3.11-doc shellcheck
pip_install 'scrapy==2.20.*' ruff mypy uvloop
