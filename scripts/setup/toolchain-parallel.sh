# shellcheck shell=bash
need_apt parallel
