# shellcheck shell=bash
need_program ip iproute2
