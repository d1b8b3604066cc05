#!/bin/bash
# Prints the path of a tree of Debian 12's arm64 packages, fetching it once for each list of them. It
# has the libraries that percept is built against, and the programs of an arm64 guest.
set -euo pipefail
here=$(dirname "$0")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/percept
mapfile -t packages < <(awk '$1 == "build" && $2 !~ /^run:/ { sub(/\|.*/, "", $3); print $3 }' "$here/../../tools/packages.txt")
packages+=(bash bats busybox-static coreutils dash findutils g++ grep jq libc-bin libcunit1-dev make mawk procps
	sed sqlite3 trace-cmd util-linux)
tree=$cache/arm64-$(echo "${packages[*]}" | cksum | cut -d ' ' -f 1)

if [ ! -d "$tree" ]; then
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/fetch.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	echo "Fetching Debian's arm64 packages into $tree" >&2
	"$here/debian.sh" bookworm arm64 "$work/tree" tree "${packages[@]}" >&2
	# The packages' scripts would make these links.
	ln -s gcc "$work/tree/usr/bin/cc"
	ln -s g++ "$work/tree/usr/bin/c++"
	ln -s mawk "$work/tree/usr/bin/awk"
	mv -T "$work/tree" "$tree"
fi
echo "$tree"
