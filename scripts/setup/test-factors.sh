# shellcheck shell=bash
need_program ip iproute2
need_apt locales
