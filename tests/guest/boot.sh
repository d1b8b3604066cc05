#!/bin/bash
# Runs a command as root in a QEMU guest, prints its output and exits with its status.
#
#   boot.sh [-k SERIES] [-c CPUS] [-t SECONDS] [-o FOLDER] [-a FILE]... [-p PROGRAM]...
#           [-b PARAMETER]... [-A TREE] -- COMMAND...
#
#   -k  the kernel: 5.10, 6.1 (the default) or 6.12
#   -c  the number of CPUs (4)
#   -t  the time limit (900)
#   -o  receives the files that COMMAND leaves in /out, its working folder
#   -a  a file or folder to add, under /in
#   -p  a program of this machine to add, with its libraries
#   -b  a boot parameter for the kernel
#   -A  makes the guest arm64: it has this tree's programs (arm64.sh) instead, and BUILD is for arm64
#
# The guest has no network. It has percept, the test programs and tests/ under /percept, the
# programs listed below, busybox for the rest, and an empty NVMe disk, /dev/scratch.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "${BUILD:-$root/build}")
series=6.1 cpus=4 limit=900 results='' additions=() arch=amd64 tree=''
parameters=(quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check)
programs=(awk bash bats cat chmod chrt cp cut date dd env grep head jq ls make mktemp mv nice nproc
	pgrep ps readlink rm sed seq setarch setpriv setsid sh sleep sort sqlite3 stat tail taskset timeout
	tr trace-cmd true false unshare wc)

fail() {
	echo "boot.sh: $*" >&2
	exit 125
}

add_programs() {
	local name path paths=()
	for name in "${programs[@]}"; do
		path=$(PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH type -P "$name") ||
			fail "$name is not installed: run make deps DEPS=\"test guest\""
		paths+=("$path")
	done
	cp -L "${paths[@]}" "$stage/usr/bin"
	cp -L "$(type -P busybox)" "$stage/busybox"
	for path in /usr/lib{,exec}/bats-core /usr/lib/locale/C.utf8; do
		[ ! -d "$path" ] || cp -rL --parents "$path" "$stage"
	done
}

add_project() {
	(cd "$build" && find percept tests/workloads tests/tools -type f -executable \
		-exec cp --parents -t "$stage/percept/build" {} + 2>/dev/null) || true
	[ -x "$stage/percept/build/percept" ] || fail "$build/percept is not built: run make test-programs"
	cp -r "$root/tests" "$stage/percept"
	[ ${#additions[@]} = 0 ] || cp -rL "${additions[@]}" "$stage/in"
}

# ldd lists neither Capstone nor libgcc_s, which glibc loads when a thread exits or is cancelled.
add_libraries() {
	{
		find "$stage" -type f -executable -exec ldd {} + 2>/dev/null || true
		PATH=$PATH:/sbin ldconfig -p | grep -E '(libgcc_s|libcapstone).*x86-64'
	} | awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' | sort -u |
		xargs cp -L --parents -t "$stage"
}

# The kernel unpacks one archive after another, so the tree needs no copy.
add_tree() {
	cp "$tree/usr/bin/busybox" "$stage/busybox"
	(cd "$tree" && find . \( -path ./usr/share -o -name 'lto*' -o -name '*-lto-dump*' -o -name 'lib*san.*' \) -prune -o -print |
		cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"
}

make_initramfs() {
	mkdir -p "$stage"/{busybox,dev,etc,in,mnt,out,percept/build,proc,root,run,sys,tmp,usr/bin}
	chmod 1777 "$stage/tmp"
	ln -s usr/bin "$stage/bin"
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$stage/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$stage/etc/group"
	ln -s busybox "$stage/busybox/sh"
	add_project
	if [ -n "$tree" ]; then
		add_tree
	else
		add_programs
		add_libraries
	fi
	install -m 755 "$root/tests/guest/init.sh" "$stage/init"
	printf '%q ' "$@" >"$stage/job"
	(cd "$stage" && find . | cpio --quiet -o -H newc -R 0:0) >>"$work/initramfs"
}

# One host thread runs all the CPUs: with one each, QEMU can crash a guest that patches its own
# code, as enabling a tracepoint does.
boot() {
	local machine=(qemu-system-x86_64 -m 1536 -serial "file:$work/console" -serial stdio) console=ttyS0 port=ttyS1
	if [ $arch = arm64 ]; then
		# This board has one serial port of its own. QEMU's own signing of pointers is the fast one.
		# Its clock counts instructions, or a busy host would leave it time for little but timer ticks.
		machine=(qemu-system-aarch64 -m 3072 -machine virt -cpu 'max,pauth-impdef=on,sve=off' -icount 'shift=2,sleep=off'
			-serial "file:$work/console" -chardev 'stdio,id=job' -device 'pci-serial,chardev=job') console=ttyAMA0 port=ttyS0
	fi
	truncate -s 1G "$work/results" "$work/scratch"
	timeout --foreground "$limit" "${machine[@]}" -accel tcg,thread=single -smp "$cpus" \
		-nodefaults -nic none -display none -no-reboot \
		-kernel "$kernel" -initrd "$work/initramfs" \
		-append "console=$console ${parameters[*]} JOB_PORT=$port" \
		-drive "file=$work/results,format=raw,if=none,id=results" \
		-drive "file=$work/scratch,format=raw,if=none,id=scratch" \
		-device nvme,serial=percept \
		-device nvme-ns,drive=results,nsid=1 -device nvme-ns,drive=scratch,nsid=2 \
		</dev/null
}

while getopts k:c:t:o:a:p:b:A: option; do
	case $option in
	k) series=$OPTARG ;;
	c) cpus=$OPTARG ;;
	t) limit=$OPTARG ;;
	o) results=$OPTARG ;;
	a) additions+=("$OPTARG") ;;
	p) programs+=("$OPTARG") ;;
	b) parameters+=("$OPTARG") ;;
	A) arch=arm64 tree=$(realpath "$OPTARG") ;;
	*) exit 125 ;;
	esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || fail "no command was given"
[[ -n $tree || $(uname -m) = x86_64 ]] || fail "the guest runs this machine's programs, which must be for x86-64"
kernel=$("$root/tests/guest/kernel.sh" "$series" $arch)
work=$(mktemp -d)
stage=$work/stage
trap 'rm -rf "$work"' EXIT

umask 022
make_initramfs "$@"
boot || echo "boot.sh: QEMU failed, or the guest ran for over $limit seconds" >&2
mkdir "$work/out"
tar -xf "$work/results" -C "$work/out" --no-same-owner
if [ ! -s "$work/out/.status" ]; then
	tail -n 60 "$work/console" >&2
	fail "the guest did not finish; the end of its console is above"
fi
status=$(<"$work/out/.status")
rm "$work/out/.status"
[ -z "$results" ] || { mkdir -p "$results" && cp -r "$work/out/." "$results"; }
exit "$status"
