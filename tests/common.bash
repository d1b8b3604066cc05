# Shared by the bats files: `load ../common`. Each test runs in a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
SHARED_TRACES=$ROOT/../shared/traces
export ROOT BUILD SHARED_TRACES
export PATH=$BUILD:$BUILD/tests/workloads:$BUILD/tests/tools:$PATH
export LC_ALL=C.UTF-8

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# A session name that no other test, and no other run of the tests, has.
session() {
	echo "test-$$-${BATS_SUITE_TEST_NUMBER:-0}"
}

can_trace() {
	[ -w /sys/kernel/tracing/instances ] ||
		{ [ "$(id -u)" = 0 ] && grep -qw tracefs /proc/filesystems &&
			mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null; }
}

# Skips a test with a reason, except in CI, where it has to run.
skip_unless_ci() {
	[ -n "${CI:-}" ] || skip "$1"
	echo "this test has to run in CI, but: $1" >&2
	return 1
}

need_tracing() {
	can_trace || skip_unless_ci "this user cannot trace: run the tests as root"
}

need_shared_traces() {
	[ -d "$SHARED_TRACES" ] || skip "other tools' traces are not in ../shared/traces"
}

# query FILE SQL: the rows as CSV, with no header.
query() {
	local rows
	rows=$(percept sql --format csv "$1" "$2") || return
	tail -n +2 <<<"$rows" | tr -d '\r'
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
	return 1
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
	return 1
}

# holds FILE CONDITION: an SQL expression is true of the recording.
holds() {
	[ "$(percept sql --format json "$1" "SELECT $2" | jq -c '[.[][]]')" = '[1]' ] && return
	printf 'does not hold of %s: %s\n' "$1" "$2" >&2
	return 1
}

# story FILE LINE...: a recording from the simulator (tests/support/simulator.h).
story() {
	printf '%s\n' "${@:2}" | simulate >"$1"
}

# report FILTER ARGUMENT...: a report's tables, through jq.
report() {
	local json
	json=$(percept "${@:2}" --format json) || return
	jq -r -c ".tables | $1" <<<"$json"
}

# eventually COMMAND...: waits for it to succeed.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}

# fails STATUS TEXT COMMAND...: it ends with that status, and says that on stderr alone.
fails() {
	local status=0 said
	said=$("${@:3}" 2>&1 >"$BATS_TEST_TMPDIR/.stdout") || status=$?
	contains "$said" "$2" && equal "$status" "$1" && equal "$(cat "$BATS_TEST_TMPDIR/.stdout")" ''
}
