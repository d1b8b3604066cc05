#!/bin/sh
# The system packages of the groups in tools/packages.txt; "all" is every group that
# CI needs, which leaves out "score", "servers", "arm64", "static" and "distros".
#   deps.sh check GROUP...     fail, naming what is missing and the command that installs it
#   deps.sh install GROUP...   install what is missing, on Debian and Ubuntu
#   deps.sh versions           fail, naming each library that is older than tools/versions.txt allows
#   deps.sh update             refresh apt's lists
set -eu
table=$(dirname "$0")/packages.txt
: "${CC:=cc}" "${PKG_CONFIG:=pkg-config}" "${OS_RELEASE:=/etc/os-release}"

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

# Sets the table's column and the install command for this distribution.
identify() {
	family=$(sed -n 's/^ID\(_LIKE\)\{0,1\}=//p' "$OS_RELEASE" 2>/dev/null) || family=
	case $family in
	*debian* | *ubuntu*) column=3 installer='apt-get install' ;;
	*fedora* | *rhel*) column=4 installer='dnf install' ;;
	*suse*) column=6 installer='zypper install' ;;
	*arch*) column=5 installer='pacman -S' ;;
	*alpine*) fail "percept needs glibc, so it does not build on Alpine." \
		'Run "make static" on Debian or Ubuntu, and copy that file here.' ;;
	*) column=3 installer= ;;
	esac
}

uses_apt() {
	[ "$installer" = 'apt-get install' ]
}

# is_met PROBE PACKAGE
is_met() {
	what=${1#*:}
	# shellcheck disable=SC2086 # CC and CPPFLAGS may hold several words
	case $1 in
	run:cc) $CC --version ;;
	run:pkg-config) $PKG_CONFIG --version ;;
	run:*) command -v "$what" ;;
	module:*) $PKG_CONFIG --exists "$what" ;;
	header:*) echo "#include <$what>" | $CC ${CPPFLAGS:-} -E - ;;
	library:*) [ -f "$($CC -print-file-name="$what")" ] ;;
	dpkg) ! uses_apt || dpkg-query -W -f '${Status}' "$2" | grep 'ok installed' ;;
	esac >/dev/null 2>&1
}

# Prints the missing packages of the groups, one to a line.
missing() {
	for group; do
		grep -q "^$group " "$table" || fail "There is no group \"$group\" in $table."
	done
	awk -v groups=" $* " -v column="$column" 'NF && index(groups, " " $1 " ") {
		split($3, debian, "|")
		name = $column == "=" ? debian[1] : $column
		if (name != "-" && !seen[$2, name]++) print $2, name
	}' "$table" | while read -r probe package; do
		is_met "$probe" "$package" || echo "$package"
	done | sort -u
}

check() {
	packages=$(missing "$@")
	[ -n "$packages" ] || return 0
	packages=$(echo "$packages" | cut -d'|' -f1 | tr '\n' ' ' | sed 's/ $//')
	[ -n "$installer" ] || fail "These packages are missing (by their Debian names): $packages"
	echo "Some packages are missing. To install them, run:" >&2
	! uses_apt || printf '    make deps DEPS="%s"\nor:\n' "$*" >&2
	fail "    sudo $installer $packages"
}

check_versions() {
	old=$(grep '^[a-z]' "$(dirname "$0")/versions.txt" | while read -r module oldest; do
		# What is found without pkg-config has no version to check.
		found=$($PKG_CONFIG --modversion "$module" 2>/dev/null) || continue
		$PKG_CONFIG --atleast-version="$oldest" "$module" ||
			echo "percept needs $module $oldest or later, and this system has $found."
	done)
	[ -z "$old" ] || fail "$old" \
		'Set PKG_CONFIG_PATH to a newer copy, or run "make static" on a newer system and copy that file here.'
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# Prints the first of "a|b" that apt can install.
available() {
	for name in $(echo "$1" | tr '|' ' '); do
		if LC_ALL=C apt-cache policy "$name" | grep -q 'Candidate: [0-9]'; then
			echo "$name"
			return
		fi
	done
	echo "This release has no package $1; what needs it will not run." >&2
}

# The tests start a ClickHouse server of their own, so the system's must not run, now or at boot.
install_without_service() (
	policy=/usr/sbin/policy-rc.d
	if [ ! -e $policy ]; then
		trap 'as_root rm -f $policy' EXIT
		trap 'exit 1' HUP INT TERM
		printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin $policy
	fi
	apt_get "$@"
	[ ! -d /run/systemd/system ] || as_root systemctl disable clickhouse-server
)

install_missing() {
	packages=$(missing "$@")
	[ -n "$packages" ] || return 0
	if ! uses_apt || ! { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; then
		check "$@"
	fi
	# One unreachable source is no reason to stop: the others may have all that is needed.
	apt_get update || true
	names=$(for package in $packages; do available "$package"; done)
	[ -n "$names" ] || return 0
	# shellcheck disable=SC2086 # a list of names
	set -- install -y --no-install-recommends --no-remove $names
	case $names in
	*clickhouse-server* | *prometheus*) install_without_service "$@" ;;
	*) apt_get "$@" ;;
	esac
}

identify
action=${1:-}
[ $# = 0 ] || shift
# shellcheck disable=SC2046 # a list of names
[ "$*" != all ] || set -- $(awk '/^[a-z]/ && $1 !~ /^(score|servers|arm64|static|distros)$/ && !seen[$1]++ { print $1 }' "$table")
case $action in
check) check "$@" ;;
install) install_missing "$@" ;;
versions) check_versions ;;
update) apt_get update ;;
*) fail "usage: $0 check GROUP... | install GROUP... | versions | update" ;;
esac
