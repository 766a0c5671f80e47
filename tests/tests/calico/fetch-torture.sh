#!/usr/bin/env bash
# fetch-torture.sh DIR: puts GCC's gcc.c-torture/execute there, from Debian's gcc-12-source, unless DIR exists.
# The programs are under the GPL. Keep DIR out of version control.
set -euo pipefail

[[ -d $1 ]] && exit
mkdir -p "$(dirname "$1")"
work=$(mktemp -d "$1.partial.XXXXXX")
trap 'rm -rf "$work"' EXIT
(
    cd "$work"
    apt-get download -qq gcc-12-source || { apt-get update -qq && apt-get download -qq gcc-12-source; }
    dpkg-deb --extract gcc-12-source_*.deb package
    tar -xf package/usr/src/gcc-12/gcc-12*.tar.xz --wildcards '*/gcc.c-torture/execute/*' --strip-components 3
)
mv -T "$work/gcc.c-torture/execute" "$1"
