# shellcheck shell=bash
need_apt python3-pytest
