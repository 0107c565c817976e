#!/usr/bin/env bash
# Hunts the example project. Finding its flaky tests is success, so that exits with 0.
set -u
jostle=$(realpath "$1")
cd "$(dirname "$0")/../examples/flaky-shop" || exit

echo "\$ cd examples/flaky-shop && jostle hunt -- pytest-3"
"$jostle" hunt -- pytest-3
[ $? -eq 1 ]
