# shellcheck shell=bash
need_apt postgresql
