#!/bin/bash
# kernel.sh SERIES [ARCHITECTURE]: prints the path of Debian's cloud kernel of that series, fetching
# it once. The architecture is amd64 (the default) or arm64.
set -euo pipefail
here=$(dirname "$0")
series=$1 arch=${2:-amd64}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/percept
image=$cache/vmlinuz-$series
[ "$arch" = amd64 ] || image+=-$arch

# The release's own kernel has no series in its metapackage's name.
package() {
	apt-cache depends "linux-image-$series-cloud-amd64" linux-image-cloud-amd64 2>/dev/null |
		grep -o "linux-image-${series//./\\.}\.[0-9][^ ]*-cloud-amd64" | sed -n 1p
}

unpack_from_own_release() {
	local name
	name=$(package) && (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$name") &&
		dpkg-deb --fsys-tarfile "$work"/*.deb | tar -x -C "$work" --wildcards '*/vmlinuz*'
}

unpack() {
	case $series-$arch in
	5.10-*) "$here/debian.sh" bullseye "$arch" "$work" kernel ;;
	6.1-arm64) "$here/debian.sh" bookworm "$arch" "$work" kernel ;;
	6.12-arm64) "$here/debian.sh" trixie "$arch" "$work" kernel ;;
	# Stale lists name a version that the archive no longer has.
	*-amd64) unpack_from_own_release || { "$here/../../tools/deps.sh" update && unpack_from_own_release; } ;;
	*) false ;;
	esac
}

if [ ! -s "$image" ]; then
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/fetch.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	echo "Fetching Debian's $series kernel for $arch into $cache" >&2
	if ! unpack >&2; then
		echo "apt has no Debian $series cloud kernel for $arch; put a kernel image at $image" >&2
		exit 1
	fi
	mv "$work"/boot/vmlinuz-* "$image"
fi
echo "$image"
