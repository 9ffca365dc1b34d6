# shellcheck shell=bash
# Real HTTP and SOCKS proxies to crawl through.
apt_install tinyproxy-bin microsocks
