#!/bin/sh
# Stands in for `ctest` behind a script, and adds jostle's arguments to each run of tests.
eval "set -- \"\$@\" $JOSTLE_CTEST_ARGUMENTS"
exec "$JOSTLE_SHIMMED" "$@"
