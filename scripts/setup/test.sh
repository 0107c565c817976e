# shellcheck shell=bash
# Debian's pytest is the older release under test; .tools/python has the newer one.
need_apt python3-pytest python3-pytest-xdist git procps iproute2 util-linux
need_program node nodejs
need_program npm npm
need_python python pytest==9.1.1 pytest-xdist==3.8.0 jsonschema
need_python pytest-plugins pytest==9.1.1 pytest-xdist==3.8.0 pytest-randomly==3.15.0 \
    pytest-rerunfailures==16.6.1 tox==4.50.3 uv==0.12.21
