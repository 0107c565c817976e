#!/usr/bin/env bash
# Usage: stage.sh FOLDER. Puts the program, its licences and its skill there, for npm, pip and CI.
# It builds this checkout first, unless JOSTLE_BUILD names a finished build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [ -z "${JOSTLE_BUILD:-}" ] && ! make -s -C "$root" all >&2; then
    echo "jostle did not build. docs/install.md lists the tools and libraries that it needs." >&2
    exit 1
fi
cmake --install "${JOSTLE_BUILD:-$root/build}" --component program --strip --prefix "$1" >/dev/null
