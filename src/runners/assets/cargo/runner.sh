#!/bin/sh
# Cargo's runner for the host: starts each test binary with the arguments that jostle has planned,
# and lets Cargo go on after a failure. The plan sets `selecting` and `threads`, and defines `start`.
binary=$1
shift
case $binary in
*rustdoctest*) exec "$binary" "$@" ;;
esac
# Only a binary with Rust's own harness understands those arguments.
if [ -z "$JOSTLE_CARGO_PLAN" ] || ! grep -q RUST_TEST_THREADS "$binary"; then
    exec "$binary" "$@"
fi
selecting='' threads=''
# shellcheck source=/dev/null
. "$JOSTLE_CARGO_PLAN"
unset JOSTLE_CARGO_PLAN

# The harness refuses an option that it gets twice.
value_follows=''
for word; do
    shift
    if [ -n "$value_follows" ]; then
        value_follows=''
        continue
    fi
    case $word in
    --format | --shuffle-seed | -Z) value_follows=yes ;;
    --format=* | --shuffle* | -Z* | --report-time | --nocapture | --no-capture | --fail-fast) ;;
    --test-threads) if [ -n "$threads" ]; then value_follows=yes; else set -- "$@" "$word"; fi ;;
    --test-threads=*) [ -n "$threads" ] || set -- "$@" "$word" ;;
    --ignored | --include-ignored) set -- "$@" "$word" ;;
    *) [ -n "$selecting" ] || set -- "$@" "$word" ;;
    esac
done

# A stable toolchain gives JSON and shuffles only with this.
export RUSTC_BOOTSTRAP=1
unset RUST_TEST_NOCAPTURE
start "$binary" "$@" -Zunstable-options --format json --report-time
printf '\njostle: the test binary exited with %d\n' $?
