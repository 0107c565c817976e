# shellcheck shell=bash
# The benchmark of analyze measures memory with it.
need_apt time
