#!/bin/sh
# Stands in for `go` where a script overwrites GOFLAGS, and puts jostle's flags back.
case $GOFLAGS in
*"$JOSTLE_GO_FLAGS"*) ;;
*) export GOFLAGS="$GOFLAGS $JOSTLE_GO_FLAGS" ;;
esac
exec "$JOSTLE_SHIMMED" "$@"
