# shellcheck shell=bash
# crawlbox builds its Python runtime with the machine's pip. The linter needs componentize-py for the bindings.
python3 -m pip --version >/dev/null 2>&1 || apt_install python3-pip
pip_install componentize-py==0.26.0 -r sdk/python/runtime/requirements.txt
