# shellcheck shell=bash
# A second Node, since the adapter for node:test depends on what differs between releases.
if command -v micromamba >/dev/null; then
    need_conda node-24 nodejs=24.16.0
fi
