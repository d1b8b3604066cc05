# shellcheck shell=bash
# What a benchmark sources. It then runs in a folder of its own, removed at the end, with percept,
# the workloads and the test tools on its PATH. Its second line is its title:
#
#   #!/bin/bash
#   # a report against perf's
#   source "$(dirname "$0")/lib/harness.bash"
#   ours() { measure ours percept report a.dat; }
#   theirs() { measure theirs perf sched timehist -s; }
#   alternate ours theirs
#   figure 'time' "$(median ours.s)" s
#   at_least 'speed against perf' "$(ratio theirs.s ours.s)" 5 x
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
SESSION=bench-$$
WORK=$(mktemp -d)
export ROOT BUILD SESSION LC_ALL=C.UTF-8
export PATH=$BUILD:$BUILD/tests/workloads:$BUILD/tests/tools:$PATH
unset MAKEFLAGS MAKELEVEL MFLAGS
# A build that is measured twice has to do its work twice.
export CCACHE_DISABLE=1

# A benchmark that starts something in the background defines its own.
cleanup() { :; }
trap 'cleanup || true; rm -rf "$WORK"' EXIT
mkdir "$WORK/.samples"
cd "$WORK"

# sized FULL SMALL: the size to use.
sized() {
	if [ -z "${SMALL:-}" ]; then echo "$1"; else echo "$2"; fi
}

RUNS=${RUNS:-$(sized 5 1)}

skip() {
	echo "  skipped: $1"
	exit 0
}

need_tracing() {
	[ "$(id -u)" = 0 ] || [ -w /sys/kernel/tracing/instances ] || skip 'this user cannot trace'
}

# sample SERIES VALUE
sample() {
	echo "${2:?no value for $1}" >>"$WORK/.samples/$1"
}

# measure NAME COMMAND...: runs a program, with its output in NAME.out and NAME.err. Adds to the
# series NAME.s (wall time), NAME.cpu (CPU seconds) and NAME.mb (the largest process's peak memory).
measure() {
	local name=$1 start end user system peak_kb
	shift
	start=$EPOCHREALTIME
	if ! /usr/bin/time -f '%U %S %M' -o "$WORK/.usage" "$@" >"$name.out" 2>"$name.err"; then
		printf '%s failed:\n%s\n' "$*" "$(tail "$name.err")" >&2
		return 1
	fi
	end=$EPOCHREALTIME
	read -r user system peak_kb <"$WORK/.usage"
	sample "$name.s" "$(calc "$end - $start")"
	sample "$name.cpu" "$(calc "$user + $system")"
	sample "$name.mb" "$(calc "$peak_kb / 1024")"
}

# alternate FUNCTION...: calls each RUNS times, in an order that rotates, so that a drift in the
# machine's speed falls on all alike.
alternate() {
	local round turn contenders=("$@")
	for ((round = 0; round < RUNS; round++)); do
		for ((turn = 0; turn < $#; turn++)); do
			"${contenders[(round + turn) % $#]}"
		done
	done
}

# calc EXPRESSION: its value, or "unknown" after a division by zero or with an unknown operand.
calc() {
	local value
	value=$(awk "BEGIN { printf \"%.9g\", $1 }" 2>/dev/null) || value=unknown
	[[ $1 != *unknown* && $value =~ ^-?[0-9] ]] || value=unknown
	echo "$value"
}

# median SERIES
median() {
	sort -g "$WORK/.samples/$1" | awk '{ v[NR] = $1 } END {
		if (NR) printf "%.9g\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2
		else print "unknown"
	}'
}

# ratio SERIES SERIES: of their medians.
ratio() {
	calc "$(median "$1") / $(median "$2")"
}

# figure LABEL VALUE [UNIT [REMARK]]
figure() {
	awk -v label="$1" -v value="$2" -v unit="${3:-}" -v remark="${4:-}" 'BEGIN {
		if (value ~ /^-?[0-9]/)
			value = sprintf(value + 0 >= 100 ? "%.0f" : "%.3g", value)
		line = sprintf("  %-52s %9s %-6s %s", label, value, unit, remark)
		sub(/ +$/, "", line)
		print line
	}'
}

# against WORDS OPERATOR LABEL VALUE LIMIT [UNIT]
against() {
	local verdict=MISSED
	[ "$(calc "(${4:-unknown} $2 $5)")" != 1 ] || verdict=met
	figure "$3" "${4:-unknown}" "${6:-}" "$(printf '%-16s %s' "$1 $5" "$verdict")"
}

# at_most LABEL VALUE LIMIT [UNIT]
at_most() {
	against 'at most' '<=' "$@"
}

# at_least LABEL VALUE LIMIT [UNIT]
at_least() {
	against 'at least' '>=' "$@"
}

# The standard workload, less its number of loops. It makes two switches in each.
PIPE=(taskset -c "$(($(nproc) - 1))" perf bench sched pipe -l)
export PIPE

# The objects of a small real build, which is made in $WORK/build.
base_objects() {
	(cd "$ROOT" && printf '%s\n' common/base/*.c) | sed "s|^|$WORK/build/|; s/\.c$/.o/"
}

# record FILE [OPTION]... -- COMMAND...: quietly; and with no stacks, as perf sched takes none.
record() {
	percept run --session "$SESSION" --profile "${PROFILE:--code}" -o "$@" >record.out 2>record.err || { cat record.err >&2 && false; }
}

# value FILE SQL
value() {
	percept sql --format csv "$1" "$2" 2>/dev/null | tail -n 1
}

bytes() {
	stat -c %s "$1"
}

# tree_cpu PID: the CPU seconds so far of that process of ours and its children.
tree_cpu() {
	local pid
	for pid in "$1" $(pgrep -P "$1"); do
		cat /proc/"$pid"/stat
	done | sed 's/.*) //' | awk -v hz="$(getconf CLK_TCK)" '{ ticks += $12 + $13 + $14 + $15 } END { print ticks / hz }'
}
