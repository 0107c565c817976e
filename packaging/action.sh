#!/usr/bin/env bash
# The steps of action.yml. Usage: action.sh plan | install | run
# Inputs arrive in the environment, so that no text of a workflow's is ever read as part of a script.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=$RUNNER_TEMP/jostle
read -rd '' -a tasks < <(tr , ' ' <<<"${INPUT_RUN:-}") || true

output() {
    echo "$1=$2" >>"$GITHUB_OUTPUT"
}

digest() {
    sha256sum | cut -c 1-16
}

refuse() {
    echo "::error::$1"
    exit 2
}

plan() {
    [ "$(uname)" = Linux ] || refuse "jostle needs a Linux runner."
    local task prefix
    for task in "${tasks[@]}"; do
        [[ $task =~ ^(scan|gate|hunt)$ ]] || refuse "'run' takes scan, gate and hunt, not '$task'."
    done
    output reports "$(mktemp -d "$RUNNER_TEMP/jostle-reports.XXXXXX")"

    if ! command -v jostle >/dev/null; then
        output program "$program"
        output program-key "jostle-program-$(uname -m)-$(cd "$root" && {
            getconf GNU_LIBC_VERSION
            find CMakeLists.txt cmake include preload src -type f -exec sha256sum {} + | sort
        } | digest)"
    fi
    if [[ ${tasks[*]} =~ gate|hunt ]]; then
        # A cache cannot be changed, so each run saves a new one and restores the latest.
        prefix=jostle-history-$(digest <<<"$INPUT_HISTORY_KEY $INPUT_WORKING_DIRECTORY")-
        output history-prefix "$prefix"
        output history-key "$prefix$(date +%s%N)"
    fi
}

install() {
    if [ ! -x "$program/bin/jostle" ]; then
        "$root/scripts/setup.sh" build
        "$root/packaging/stage.sh" "$program"
    fi
    echo "$program/bin" >>"$GITHUB_PATH"
}

# Sets `args` to the words of a task's input. Quotes group them, and nothing is expanded.
read_args() {
    local input=INPUT_${1^^}_ARGS
    xargs -r printf '%s\0' <<<"${!input}" >"$INPUT_REPORTS/args" || refuse "Cannot read $1-args."
    mapfile -d '' args <"$INPUT_REPORTS/args"
    rm "$INPUT_REPORTS/args"
    [ "$1" = scan ] || [ -z "$INPUT_COMMAND" ] || args=(--cmd "$INPUT_COMMAND" "${args[@]}")
}

scan() {
    local sarif=$INPUT_REPORTS/scan.sarif text folder status=0
    text=$(jostle scan "$@") || status=$?
    [ "$status" -le 1 ] || return "$status"
    echo "$text"
    printf '\n## Smells in tests\n\n%s\n' "$(sed -n '1,200s/^/    /p' <<<"$text")" >>"$GITHUB_STEP_SUMMARY"

    jostle scan --format sarif "$@" >"$sarif" 2>/dev/null || [ $? -eq 1 ] || return 2
    # Code scanning takes paths from the top of the repository.
    folder=$(realpath --relative-to "$GITHUB_WORKSPACE" .)
    if [ "$folder" != . ]; then
        text=$(jq --arg folder "$folder" '.runs[].results[].locations[].physicalLocation.artifactLocation.uri
            |= ($folder | split("/") | map(@uri) | join("/")) + "/" + .' "$sarif") || return 2
        echo "$text" >"$sarif"
    fi
    output sarif "$sarif"
    return "$status"
}

# It writes its own annotations and summary.
gate() {
    jostle gate --output "$INPUT_REPORTS/junit.xml" "$@"
}

hunt() {
    local report=$INPUT_REPORTS/hunt.json status=0
    jostle hunt --output "$report" "$@" || status=$?
    if [ -s "$report" ]; then
        jostle analyze --fail-on never "$report"
        jostle analyze --fail-on never "$report" --output "$INPUT_REPORTS/hunt.html"
        { echo && jostle analyze --fail-on never --format markdown "$report"; } >>"$GITHUB_STEP_SUMMARY"
    fi
    return "$status"
}

# Every task runs, so that a smell cannot hide a failing test. The worst status is the step's.
run() {
    local task status worst=0
    for task in "${tasks[@]}"; do
        read_args "$task"
        status=0
        case $task in
        scan) scan "${args[@]}" || status=$? ;;
        gate) gate "${args[@]}" || status=$? ;;
        hunt) hunt "${args[@]}" || status=$? ;;
        esac
        [ "$status" -eq 0 ] || echo "::error::jostle $task exited with $status."
        worst=$((status > worst ? status : worst))
    done
    return "$worst"
}

case $1 in
plan) plan ;;
install) install ;;
run) run ;;
esac
