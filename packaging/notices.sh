#!/usr/bin/env bash
# Usage: notices.sh OUTPUT SOURCE... Gathers the licences of what is linked in.
# A source is a static archive from one of the system's packages, or a folder of fetched code.
set -euo pipefail
output=$1
shift

section() {
    printf '\n\n======== %s\n\n' "$1"
    # jostle_package.py refuses to pack notices that hold this word.
    cat "$2" 2>/dev/null || echo "MISSING: the licence is not at $2 on this system."
}

archive_section() {
    local package
    if package=$(dpkg-query -S "$(realpath "$1")" 2>/dev/null); then
        package=${package%%: *}
        section "${1##*/}, from $(dpkg-query -Wf '${source:Package} ${source:Version}' "$package")" \
            "/usr/share/doc/${package%:*}/copyright"
    else
        section "${1##*/}" "${1%/lib*/*}/COPYING"
    fi
}

{
    cat "$(dirname "$0")/notices.txt"
    for source in "$@"; do
        if [ -f "$source" ]; then
            archive_section "$source"
            continue
        fi
        find "$source" -name LICENSE | sort | while read -r licence; do
            name=${source##*/}${licence#"$source"}
            section "${name%/LICENSE}" "$licence"
        done
    done
    section "GNU Lesser General Public License" /usr/share/common-licenses/LGPL-2.1
} >"$output"
