# shellcheck shell=bash
need_apt make gcc libc6-dev cmake ninja-build pkg-config ca-certificates \
    libglib2.0-dev libjansson-dev libsqlite3-dev tzdata
