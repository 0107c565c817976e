# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ROOT/scripts/setup/package.sh"
need_apt zsh fish man-db pre-commit python3-venv shellcheck jq curl
