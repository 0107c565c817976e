#!/usr/bin/env bash
# Installs what is missing for the named groups, saying what first.
# Each group is a file in scripts/setup/; `all` means every one of them.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/.." && pwd)
TOOLS=$ROOT/.tools

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

need_apt() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If a later step fails, install your system's packages for: $*"
        return
    fi
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt: ${missing[*]}"
    # One broken third-party source need not stop the install.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_program PROGRAM PACKAGE...: any copy of the program will do, wherever it came from.
need_program() {
    command -v "$1" >/dev/null || need_apt "${@:2}"
}

# is_current NAME TEXT: whether .tools/NAME was installed from this very list.
is_current() {
    [ "$(cat "$TOOLS/$1/.installed" 2>/dev/null)" = "$2" ]
}

# need_conda NAME PACKAGE...: conda-forge packages in .tools/NAME.
need_conda() {
    local name=$1
    shift
    is_current "$name" "$*" && return
    echo "Installing into .tools/$name from conda-forge: $*"
    rm -rf "${TOOLS:?}/$name"
    micromamba create -q -y -p "$(realpath -m "$TOOLS/$name")" -c conda-forge "$@" >/dev/null
    echo "$*" >"$TOOLS/$name/.installed"
}

# need_python NAME REQUIREMENT...: a Python environment in .tools/NAME.
need_python() {
    local name=$1
    shift
    if command -v micromamba >/dev/null; then
        need_conda "$name" python=3.11 "$@"
    elif ! is_current "$name" "$*"; then
        need_apt python3-venv
        echo "Installing into .tools/$name with pip: $*"
        python3 -m venv --clear "$TOOLS/$name"
        "$TOOLS/$name/bin/pip" install -q "$@"
        echo "$*" >"$TOOLS/$name/.installed"
    fi
}

# need_npm NAME PACKAGE@VERSION...: npm packages in .tools/NAME/node_modules.
need_npm() {
    local name=$1
    shift
    is_current "$name" "$*" && return
    need_program npm npm
    echo "Installing into .tools/$name with npm: $*"
    rm -rf "${TOOLS:?}/$name"
    mkdir -p "$TOOLS/$name"
    echo '{"private": true}' >"$TOOLS/$name/package.json"
    (cd -P "$TOOLS/$name" && npm install --silent --no-audit --no-fund --ignore-scripts "$@")
    echo "$*" >"$TOOLS/$name/.installed"
}

mkdir -p "$TOOLS"
for group in "$@"; do
    [ "$group" != all ] || group=
    for file in "$ROOT/scripts/setup/$group"*.sh; do
        # shellcheck source=/dev/null
        source "$file"
    done
done
