# shellcheck shell=sh
# What the script of one trial is made of; runners/dotnet.c writes the rest.
codes=$JOSTLE_DOTNET_FOLDER/exit-codes

# rebuild COMMAND...: builds the changed sources. The build is no part of the experiment.
rebuild() {
    log=$JOSTLE_DOTNET_FOLDER/build.log
    env -u LD_PRELOAD JOSTLE_DOTNET=record JOSTLE_DOTNET_FOLDER="$JOSTLE_DOTNET_FOLDER/built" \
        RunAnalyzers=false "$@" >"$log" 2>&1
    if grep ': error ' "$log" || [ ! -d "$JOSTLE_DOTNET_FOLDER/built" ]; then
        tail "$log"
        exit 1
    fi
}

# run FOLDER [NAME=VALUE...] COMMAND...
run() {
    (cd "$1" && shift && exec env "$@") || echo $? >>"$codes"
}

# Exits with the highest code, which is a signal's if there was one.
finish() {
    wait
    highest=0
    [ ! -f "$codes" ] || while read -r code; do
        [ "$code" -le "$highest" ] || highest=$code
    done <"$codes"
    exit "$highest"
}
