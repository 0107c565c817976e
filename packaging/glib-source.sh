#!/usr/bin/env bash
# Usage: glib-source.sh FOLDER. Fetches the source of the installed GLib into FOLDER/glib-source.
# apt gets a private list of source packages, so this needs no root and changes no setting.
set -euo pipefail
target=$1/glib-source
version=$(dpkg-query -Wf '${source:Version}\n' libglib2.0-dev | head -n 1)
[ ! -e "$target/glib2.0_$version.dsc" ] || exit 0

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/sources" "$state/download"
for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    # Only the system's own archives have GLib.
    grep -qsE '^(deb|URIs:) .*(/debian|/ubuntu|mirror\+file:)' "$list" || continue
    sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"$state/sources/${list##*/}"
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$state/sources"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")

"${apt[@]}" update 2>/dev/null || true
if ! (cd "$state/download" && "${apt[@]}" source --download-only "glib2.0=$version"); then
    echo "The packages are built, but apt has no source for GLib $version, which must go with" \
        "them if you pass them on. Upgrade libglib2.0-dev and run 'make package' again." >&2
    exit 1
fi
rm -rf "$target"
mv "$state/download" "$target"
echo "$target"
