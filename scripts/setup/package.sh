# shellcheck shell=bash
# CPack works out the .deb's dependencies with dpkg-dev and file.
need_apt dpkg-dev file
need_program python3 python3
