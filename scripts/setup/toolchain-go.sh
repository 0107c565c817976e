# shellcheck shell=bash
if command -v micromamba >/dev/null; then
    need_conda go go-nocgo=1.26.3
else
    need_program go golang-go
fi
