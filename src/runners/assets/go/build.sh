#!/bin/sh
# Usage: build.sh GO. Prints the user's GOFLAGS, and builds the helper beside this script.
set -e
"$1" env GOFLAGS
cd "$(dirname "$0")"
GO111MODULE=off GOFLAGS=-buildvcs=false GOOS='' GOARCH='' "$1" build -ldflags='-s -w' -o helper ./*.go
