#!/bin/bash
# what recording adds to a workload, against perf sched
#
# A machine's speed drifts by more than a recorder costs. So in each of ROUNDS rounds, every workload
# takes a short turn under every contender, and a cost is a difference within a round. Starting and
# stopping a recorder are left out. WORKLOADS='NAME...' picks some.
source "$(dirname "$0")/lib/harness.bash"
source "$ROOT/tests/bench/lib/intervals.bash"
need_tracing

RUNS=${ROUNDS:-$(sized $((RUNS * 12)) 1)}
read -r -a workloads <<<"${WORKLOADS:-ping-pong fork-storm pgbench build}"
LOOPS=$(sized 15000 100)
EXECS=$(sized 100 5)
INSTANCE=/sys/kernel/tracing/instances/$SESSION
# Only a cgroup gives the exact CPU time of a server whose processes come and go.
HOME_CGROUP=$(findmnt -n -f -t cgroup2 -o TARGET || true)$(sed -n 's/^0:://p' /proc/self/cgroup)
export CGROUP=$HOME_CGROUP/$SESSION
[ -w "$HOME_CGROUP/cgroup.procs" ] || skip 'this user cannot make a cgroup of version 2'

cleanup() {
	[ -z "${server:-}" ] || postgres_stop
	[ ! -d "$INSTANCE" ] || rmdir "$INSTANCE"
	echo $$ >"$HOME_CGROUP/cgroup.procs" && rmdir "$CGROUP"
}
mkdir "$CGROUP"
echo $$ >"$CGROUP/cgroup.procs"

# workload NAME COMMAND...
workload() { printf '%q ' "${@:2}" >"$1.turn"; }
workload ping-pong "${PIPE[@]}" "$LOOPS"
workload fork-storm spawn "$EXECS" -1 -1
workload build make -s -B -j"$(nproc)" VPATH="$ROOT/common/base" CFLAGS="-O2 -D_GNU_SOURCE -I$ROOT" \
	buffer.o error.o
if [[ ${workloads[*]} == *pgbench* ]]; then
	source "$ROOT/tests/bench/lib/postgres.bash"
	postgres_create one
	postgres_start one
	# A disk's delays would drown the recorders'.
	export PGOPTIONS='-c synchronous_commit=off'
	workload pgbench "$POSTGRES/pgbench" -n -c 8 -j 2 -t "$(sized 60 2)"
fi

TURNS=$ROOT/tests/bench/lib/turns.sh
mkfifo perf.control perf.answer
bare() { "$TURNS" bare "${workloads[@]}"; }
ours() { record a.dat -- "$TURNS" percept "${workloads[@]}"; }
# Like perf, this reads no exec's arguments.
no_argv() {
	[[ ${workloads[*]} != *fork-storm* ]] || record a.dat --no-argv -- "$TURNS" no-argv fork-storm
}
# The options spare perf only work at its start and its end.
theirs() {
	measure perf perf sched record -o perf.data --synth no --no-buildid --no-bpf-event \
		--control fifo:perf.control,perf.answer -- "$TURNS" perf "${workloads[@]}"
	rm perf.data
}
# The least that any recorder on ftrace costs: two events, in a buffer that nobody reads.
floor() {
	mkdir "$INSTANCE"
	echo mono >"$INSTANCE/trace_clock"
	echo sched:sched_switch sched:sched_waking >"$INSTANCE/set_event"
	"$TURNS" floor "${workloads[@]}"
	rmdir "$INSTANCE"
}

# costs WORKLOAD MEASURE WORDS UNIT FACTOR: what each contender adds.
costs() {
	local who
	for who in percept perf floor; do
		cost "  $3: ${who/floor/the floor}" "$(scaled "$(added "$1.$who.$2" "$1.bare.$2")" "$5")" "$4"
	done
}

# against_perf WORKLOAD MEASURE WORDS LIMIT: the limit may be empty.
against_perf() {
	local ours label="  $3: percept's, against perf's"
	ours=$(added "$1".{percept,bare,perf}."$2")
	if [ -n "$4" ]; then surely_at_most "$label" "$ours" "$4" x; else bounded "$label" "$ours" x; fi
	bounded "  $3: the floor's, against perf's" "$(added "$1".{floor,bare,perf}."$2")" x
}

# report WORKLOAD: CPU time is shared out over the switches, or the execs where they matter more.
report() {
	local who each=switch count wall_limit=0.5 cpu_limit=0.5
	count=$(median "$1.bare.switches")
	case $1 in
	ping-pong) wall_limit=0.3 cpu_limit='' ;;
	fork-storm) each=exec count=$EXECS ;;
	esac
	figure "$1: a turn, of $RUNS" "$(calc "$(median "$1.bare.wall") / 1000")" ms \
		"$(printf '%.0f ms of CPU time, %.0f switches' "$(calc "$(median "$1.bare.cpu") / 1000")" "$(median "$1.bare.switches")")"
	if [ "$1" = ping-pong ]; then
		costs "$1" wall 'added to a round trip' us "1 / $LOOPS"
	else
		costs "$1" wall 'more wall time' % "100 / $(median "$1.bare.wall")"
	fi
	against_perf "$1" wall 'added wall time' "$wall_limit"
	costs "$1" cpu "CPU time for each $each" us "1 / $count"
	for who in percept perf; do
		cost "  of that, in $who's own threads" "$(scaled "$(added "$1.$who.own" "$1.bare.own")" "1 / $count")" us
	done
	against_perf "$1" cpu 'added CPU time' "$cpu_limit"
	if [ "$1" = fork-storm ]; then
		cost '  CPU time for each exec: with --no-argv' "$(scaled "$(added "$1".{no-argv,bare}.cpu)" "1 / $count")" us
		bounded "  added CPU time: that, against perf's" "$(added "$1".{no-argv,bare,perf}.cpu)" x
	fi
	figure "  perf's file, against ours" "$(ratio "$1.perf.bytes" "$1.percept.bytes")" x
}

# A first round fills the caches, and does not count.
bare
rm .samples/*
alternate bare ours no_argv theirs floor
for name in "${workloads[@]}"; do
	report "$name"
done
