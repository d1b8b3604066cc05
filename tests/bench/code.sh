#!/bin/bash
# what user stacks add to the cost of a recording
#
# A machine's speed drifts by far more than the targets. So two shells take short turns at the same
# work, under one recording: the tracepoints cost both alike, and only one is in the scope, and sampled.
# The CPUs' events cost both alike too. So in a second recording, with no stacks, such events are
# there for the turns of only one shell. The cost is the sum.
# shellcheck disable=SC2317 # each workload defines the same functions again
source "$(dirname "$0")/lib/harness.bash"
source "$ROOT/tests/bench/lib/intervals.bash"
need_tracing

TURNS=$(sized "${TURNS:-40}" 1)
WORKERS=()
# Only a cgroup gives the exact CPU time of a server whose processes come and go.
CGROUP=$(findmnt -n -f -t cgroup2 -o TARGET || true)$(sed -n 's/^0:://p' /proc/self/cgroup)
[ -w "$CGROUP/cgroup.procs" ] || skip 'this user cannot make a cgroup of version 2'
CGROUP+=/$SESSION
mkdir "$CGROUP"-{plain,other}

cleanup() {
	percept stop --session "$SESSION" 2>/dev/null || true
	[ ${#WORKERS[@]} = 0 ] || { kill "${WORKERS[@]}" 2>/dev/null && wait "${WORKERS[@]}"; } || true
	rmdir "$CGROUP"-{plain,other}
}

# A workload may define these too. Each of the three is given the shell's name.
begin() { :; }
end() { :; }

# worker NAME: does a turn of `work` for each line of its input, and answers with a line.
worker() {
	echo "$BASHPID" >"$CGROUP-$1/cgroup.procs"
	read -r
	{
		begin "$1" && echo
		while read -r; do
			work "$1" && echo
		done >&3
		end "$1"
	} 3>&1 2>"$1.err"
}

# turn SHELL SERIES: adds the turn's CPU time in microseconds.
turn() {
	local before after go=5 done=6
	[ "$1" = plain ] || go=7 done=8
	read -r _ before <"$CGROUP-$1/cpu.stat"
	echo >&"$go"
	read -r -u "$done" || { tail ./*.err >&2 && false; }
	read -r _ after <"$CGROUP-$1/cpu.stat"
	sample "$2" $((after - before))
}

# threads_cpu PID NAME...: the CPU time so far of that process's threads with those names, or all.
threads_cpu() {
	local task
	for task in /proc/"$1"/task/*; do
		[[ $# -gt 1 && " ${*:2} " != *" $(<"$task/comm") "* ]] || cat "$task/schedstat"
	done | awk '{ ns += $1 } END { printf "%.6f", ns / 1e9 }'
}

gated_turn() {
	local pid
	exec 9< <(exec empty_gate </sys/kernel/tracing/events/task/task_newtask/format 5>&- 7>&-)
	read -r -u 9 pid
	turn "$@"
	kill "$pid" && wait "$pid"
	exec 9<&-
}

# take_turns SERIES PROFILE FUNCTION: the function gives the other shell a turn. Adds to SERIES.plain
# and SERIES.other; and to SERIES.own, the CPU time in the sampler and the unwinder for each turn.
take_turns() {
	local who i collector child own
	rm -f ./*.go ./*.done
	WORKERS=()
	for who in plain other; do
		mkfifo "$who.go" "$who.done"
		worker "$who" <"$who.go" >"$who.done" &
		WORKERS+=($!)
	done
	exec 5>plain.go 6<plain.done 7>other.go 8<other.done
	percept start a.dat --session "$SESSION" --profile "$2" --pid "${WORKERS[1]}" 2>/dev/null 5>&- 7>&-
	turn plain begin && turn other begin
	for ((i = 0; i < TURNS; i++)); do
		((i % 2)) || turn plain "$1.plain"
		"$3" other "$1.other"
		((i % 2 == 0)) || turn plain "$1.plain"
	done
	exec 5>&- 7>&-
	wait "${WORKERS[@]}"
	exec 6<&- 8<&-
	WORKERS=()
	collector=$(percept status --session "$SESSION" --format json | jq -e .pid)
	own=$(threads_cpu "$collector" percept-sample)
	for child in $(pgrep -P "$collector"); do
		own=$(calc "$own + $(threads_cpu "$child" percept-unwind)")
	done
	percept stop --session "$SESSION" 2>/dev/null
	sample "$1.own" "$(calc "1e6 * $own / $TURNS")"
}

on_all() { take_turns "$name.all" io gated_turn; }
on_scope() { take_turns "$name.scope" io,code turn; }

# compare NAME LIMIT. WORKLOADS='NAME...' picks some.
compare() {
	local name=$1 percent
	[[ -z ${WORKLOADS:-} || " $WORKLOADS " == *" $name "* ]] || return 0
	alternate on_all on_scope
	percent="100 / $(median "$name.scope.plain")"
	paste ".samples/$name".{all,scope}.plain | awk '{ print $1 + $2 }' >".samples/$name.without"
	paste ".samples/$name".{all,scope}.other | awk -v own="$(median "$name.scope.own")" '{ print $1 + $2 + own }' >".samples/$name.with"
	surely_at_most "$name: more CPU time" "$(scaled "$(added "$name".{with,without})" "$percent")" "$2" %
	bounded "  in any process" "$(scaled "$(added "$name".all.{other,plain})" "$percent")" %
	bounded "  in the scope, beyond that" "$(scaled "$(added "$name".scope.{other,plain})" "$percent")" %
	figure "  in the sampler and the unwinder" "$(calc "$(median "$name.scope.own") * $percent")" %
	figure "  CPU time in each recording" "$(calc "$(median "$name.scope.plain") * $TURNS / 1e6")" s
}

seq "$(sized 150000 1000)" >numbers
work() { bzip2 -c numbers numbers numbers >/dev/null; }
compare compute 3

mapfile -t objects < <(base_objects | head -n 4)
work() { make -s -B -C "$ROOT" -j"$(nproc)" BUILD="$WORK/build" "${objects[@]}" >&2; }
compare build 3

work() { "${PIPE[@]}" "$(sized 25000 100)" >&2; }
compare ping-pong 15

# Each shell starts a server of its own.
[[ -z ${WORKLOADS:-} || $WORKLOADS == *pgbench* ]] || exit 0
source "$ROOT/tests/bench/lib/postgres.bash"
begin() { trap 'kill -INT "$server" 2>/dev/null' EXIT && postgres_start "$1"; }
work() { "$POSTGRES/pgbench" -n -c 8 -j 2 -t "$(sized 60 2)" >&2; }
end() { postgres_stop && trap - EXIT; }
postgres_create plain
cp -a servers/plain servers/other
compare pgbench 3
