#!/bin/bash
# kernel.sh SERIES: prints the path of Debian's cloud kernel of that series, fetching it once.
set -euo pipefail
series=$1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/percept
image=$cache/vmlinuz-$series

# The release's own kernel has no series in its metapackage's name.
package() {
	apt-cache depends "linux-image-$series-cloud-amd64" linux-image-cloud-amd64 2>/dev/null |
		grep -o "linux-image-${series//./\\.}\.[0-9][^ ]*-cloud-amd64" | sed -n 1p
}

download() {
	local name
	name=$(package) && (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$name")
}

if [ ! -s "$image" ]; then
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/fetch.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	echo "Fetching Debian's $series kernel into $cache" >&2
	# Stale lists name a version that the archive no longer has.
	if ! { download || { "$(dirname "$0")/../../tools/deps.sh" update && download; }; } >&2; then
		echo "apt has no Debian $series cloud kernel; put a kernel image at $image" >&2
		exit 1
	fi
	dpkg-deb --fsys-tarfile "$work"/*.deb | tar -xO --wildcards '*/vmlinuz*' >"$work/vmlinuz"
	mv "$work/vmlinuz" "$image"
fi
echo "$image"
