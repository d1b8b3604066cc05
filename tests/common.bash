# Shared by the bats files: `load ../common`. Each test runs in a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
# The program under test. tests/vacuity.sh puts broken ones in its place.
PERCEPT=${PERCEPT:-$BUILD/percept}
SHARED_TRACES=$ROOT/../shared/traces
export ROOT BUILD PERCEPT SHARED_TRACES
export PATH=${PERCEPT%/*}:$BUILD/tests/workloads:$BUILD/tests/tools:$PATH
export LC_ALL=C.UTF-8
# The user's own OpenTelemetry receiver must not get the tests' spans.
unset TRACEPARENT "${!OTEL_@}"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# A file with a teardown of its own ends it with this call too.
teardown() {
	no_deferred_failures
}

# defer_failure TEXT: fails the test at its end. Unlike a status, that cannot be lost in a pipe, a
# condition or $(...).
defer_failure() {
	echo "$1" >>"$BATS_TEST_TMPDIR/.failures"
	return 1
}

no_deferred_failures() {
	[ -e "$BATS_TEST_TMPDIR/.failures" ] || return 0
	head "$BATS_TEST_TMPDIR/.failures" >&2
	return 1
}

# Any status but 0 fails the test, except under `run` and `fails`, whose callers check it. A test
# that starts percept through another program, such as timeout, checks the status or uses output_of.
percept() {
	local status=0
	"$PERCEPT" "$@" || status=$?
	[[ $status = 0 || " ${FUNCNAME[*]} " =~ \ (run|fails)\  ]] ||
		defer_failure "status $status from: percept $*" || true
	return "$status"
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

# output_of COMMAND...: what it prints. A failure or silence fails the test, so this is the way to
# get a text that is searched for an absence, or compared with another of percept's.
output_of() {
	local text
	{ text=$("$@") && [ -n "$text" ]; } || defer_failure "a failure, or no output, from: $*" || return
	printf '%s\n' "$text"
}

# query FILE SQL: the rows as CSV, with no header.
query() {
	local rows
	rows=$(output_of percept sql --format csv "$1" "$2") || return
	tail -n +2 <<<"$rows" | tr -d '\r'
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
	return 1
}

# lacks TEXT PART: there is some text, and that part is not in it.
lacks() {
	[[ -n $1 && $1 != *"$2"* ]] && return
	printf 'expected text without: %s\n                  got: %s\n' "$2" "$1" >&2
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
	[ "$(output_of percept sql --format json "$1" "SELECT $2" | jq -c '[.[][]]')" = '[1]' ] && return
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
	json=$(output_of percept "${@:2}" --format json) || return
	jq -r -c ".tables | $1" <<<"$json"
}

# The names in the working folder, hidden ones too, on one line.
files_here() {
	find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | paste -sd ' '
}

# with_room KB COMMAND...: no file can grow beyond that size.
with_room() {
	(trap '' XFSZ && ulimit -f "$1" && "${@:2}")
}

# eventually COMMAND...: waits for it to succeed. It is for a state that is on its way, such as a
# process's end, and never for another try at an answer.
eventually() {
	local deadline=$((SECONDS + ${PATIENCE_S:-60}))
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
