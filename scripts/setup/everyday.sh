# shellcheck shell=bash
# Other people's readers for what we write.
apt_install man-db
pip_install warcio
