# shellcheck shell=bash
need_conda actionlint actionlint=1.7.12
