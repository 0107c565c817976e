# shellcheck shell=bash
need_program chromium-headless-shell chromium-headless-shell
need_apt fonts-dejavu-core patch
