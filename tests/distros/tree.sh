#!/bin/bash
# tree.sh SUITE COMMAND...: runs a command as root in a tree of that Debian release, which
# debootstrap makes once, from MIRROR if that is set.
#
# The command starts in /percept, which is this checkout and cannot be written. Its build folder,
# /build, is $BUILD/distros/SUITE here. Every mount ends with the command.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
suite=$1
tree=${XDG_CACHE_HOME:-$HOME/.cache}/percept/$suite
build=$(realpath -m "${BUILD:-$root/build}/distros/$suite")

bootstrap() {
	rm -rf --one-file-system "$tree.new"
	mkdir -p "$tree.new"
	echo "Making a tree of Debian $suite in $tree" >&2
	unshare --mount debootstrap --variant=minbase --include=make "$suite" "$tree.new" ${MIRROR:+"$MIRROR"} >/dev/null
	# No package may start a service.
	printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$tree.new/usr/sbin/policy-rc.d"
	echo force-unsafe-io >"$tree.new/etc/dpkg/dpkg.cfg.d/unsafe-io"
	mv "$tree.new" "$tree"
}

# share FOLDER PATH [OPTION]
share() {
	mkdir -p "$tree$2"
	mount --rbind ${3:+-o "$3"} "$1" "$tree$2"
}

enter() {
	mkdir -p "$build"
	# With a mount as its root, a test can make mounts of its own.
	mount --bind "$tree" "$tree"
	share /dev /dev
	share /proc /proc
	share /sys /sys
	share "$root" /percept ro
	share "$build" /build
	[ ! -d "$root/../shared/traces" ] || share "$root/../shared/traces" /shared/traces ro
	share /usr /host/usr ro
	install -m 755 "$root/tests/distros/bats.sh" "$tree/usr/local/bin/bats"
	install -m 755 "$root/tests/distros/outer.sh" "$tree/usr/local/bin/trace-cmd"
	install -m 755 "$root/tests/distros/outer.sh" "$tree/usr/local/bin/perf"
	cp -L /etc/hosts /etc/resolv.conf "$tree/etc"
	exec chroot "$tree" env -i -C /percept HOME=/root LC_ALL=C.UTF-8 BUILD=/build \
		PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

if [ "$(id -u)" != 0 ]; then
	echo "tree.sh: debootstrap and chroot need root" >&2
	exit 125
fi
[ -d "$tree" ] || bootstrap
export root tree build
export -f share enter
exec unshare --mount bash -euc 'enter "$@"' tree.sh "${@:2}"
