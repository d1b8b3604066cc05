#!/bin/bash
# what the events alone cost a workload in the kernel, against perf sched's
#
# This is sharper than workloads.sh, but sees less. A workload runs without a break while a recorder's
# events are switched on for 30 ms at a time, and its rate then is held against that just before and
# just after. A recorder's threads run throughout, so they hardly count. Nor do the hooks that perf
# leaves in place while it is disabled, so a ratio is too high rather than too low.
source "$(dirname "$0")/lib/harness.bash"
source "$ROOT/tests/bench/lib/intervals.bash"
need_tracing

ROUNDS=${ROUNDS:-$(sized $((RUNS * 40)) 1)}
WORKLOADS=${WORKLOADS:-ping-pong fork-storm pgbench}

cleanup() {
	percept stop --session "$SESSION" 2>/dev/null || true
	[ -z "${perf:-}" ] || kill "$perf"
	[ -z "${load:-}" ] || kill -- -"$load"
	[ -z "${server:-}" ] || postgres_stop
}

# Nothing is forked while the clock runs. A read from `silence` is a sleep.
mkfifo silence perf.control perf.answer
exec {silence}<>silence {control}<>perf.control {answer}<>perf.answer
pause() { read -r -t "$1" -u "$silence" || true; }

read_progress() {
	[[ $(<"$counter") =~ $pattern ]]
	progress=${BASH_REMATCH[1]} now_us=${EPOCHREALTIME/./}
}

# Appends to $paces the nanoseconds that a step of progress takes.
window() {
	local progress now_us first start_us
	pause 0.003
	read_progress
	first=$progress start_us=$now_us
	pause 0.03
	read_progress
	paces+=($(((now_us - start_us) * 1000 / (progress > first ? progress - first : 1))))
}

# round SERIES COMMAND...: the command is given 1 for on, and then 0. Samples the percentage added.
round() {
	local paces=()
	window
	"${@:2}" 1
	window
	"${@:2}" 0
	window
	sample "$1" "$(calc "100 * (2 * ${paces[1]} / (${paces[0]} + ${paces[2]}) - 1)")"
}

# switch_events 'SYSTEM:EVENT...' 0|1
switch_events() {
	local event
	for event in $1; do
		echo "$2" >"$instance/events/${event/://}/enable"
	done
}

switch_perf() {
	local commands=(disable enable)
	echo "${commands[$1]}" >&"$control"
	read -r -t 10 -u "$answer"
}

under_percept() {
	local instance events i
	percept start a.dat --session "$SESSION" 2>/dev/null
	instance=$(echo /sys/kernel/tracing/instances/percept-"$(percept status --session "$SESSION" --format json | jq -e .pid)"-*)
	events=$(<"$instance/set_event")
	switch_events "$events" 0
	for ((i = 0; i < ROUNDS; i++)); do
		round "$name.percept" switch_events "$events"
		round "$name.floor" switch_events 'sched:sched_switch sched:sched_waking'
	done
	percept stop --session "$SESSION" 2>/dev/null
}

under_perf() {
	local i
	perf sched record -o perf.data --synth no --no-buildid --no-bpf-event \
		--control fifo:perf.control,perf.answer >perf.log 2>&1 &
	perf=$!
	switch_perf 0
	for ((i = 0; i < ROUNDS; i++)); do
		round "$name.perf" switch_perf
		sample "$name.none" 0
	done
	kill "$perf" && { wait "$perf" || true; }
	perf=
	rm perf.data
}

# compare NAME FILE PATTERN COMMAND...: the pattern finds a count in the file that grows with the work.
compare() {
	local who name=$1 counter=$2 pattern=$3
	[[ " $WORKLOADS " == *" $name "* ]] || return 0
	setsid timeout $((ROUNDS + 30)) "${@:4}" >"$name.log" 2>&1 &
	load=$!
	pause 0.5
	under_percept
	under_perf
	kill -- -"$load" && { wait "$load" || true; }
	load=
	for who in percept perf floor; do
		cost "$name: more time, with ${who/floor/the floor}'s events" "$(added "$name".{"$who",none})" %
	done
	for who in percept floor; do
		bounded "$name: ${who/floor/the floor}'s, against perf's" "$(added "$name".{"$who",none,perf})" x
	done
}

compare ping-pong /proc/stat 'ctxt ([0-9]+)' "${PIPE[@]}" 2000000000
compare fork-storm /proc/stat 'processes ([0-9]+)' spawn 2000000000 -1 -1
[[ $WORKLOADS == *pgbench* ]] || exit 0
source "$ROOT/tests/bench/lib/postgres.bash"
postgres_create one
postgres_start one
compare pgbench /sys/class/net/lo/statistics/rx_packets '([0-9]+)' \
	env PGOPTIONS='-c synchronous_commit=off' "$POSTGRES/pgbench" -n -c 8 -j 2 -t 2000000000
