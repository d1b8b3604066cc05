#!/bin/bash
# what user stacks add to the cost of a recording
#
# A machine's speed drifts by far more than the targets. So two shells take short turns at the same
# work, under one recording: the tracepoints cost both alike, and only one is in the scope, and sampled.
# The CPUs' events cost both alike too. So in a second recording, with no stacks, such events are
# there for the turns of only one shell. The cost is the sum.
# shellcheck disable=SC2317 # each workload defines the same functions again
source "$(dirname "$0")/lib/harness.bash"
need_tracing

TIMEFORMAT='%3U + %3S'
TURNS=$(sized "${TURNS:-40}" 1)
WORKERS=()

cleanup() {
	percept stop --session "$SESSION" 2>/dev/null || true
	[ ${#WORKERS[@]} = 0 ] || kill "${WORKERS[@]}" 2>/dev/null
}

# A workload may define these too. Each of the three is given the shell's name.
begin() { :; }
end() { :; }

# worker NAME: does a turn of `work` for each line in NAME.go. Leaves its CPU time in NAME.cpu.
worker() {
	read -r
	{
		time {
			begin "$1" && echo
			while read -r; do
				work "$1" && echo
			done >&3
			end "$1"
		} 3>&1 2>"$1.err"
	} 2>"$1.cpu"
}

# turn DESCRIPTOR DESCRIPTOR
turn() {
	echo >&"$1"
	read -r -u "$2" || { tail ./*.err >&2 && false; }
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
	turn 7 8
	kill "$pid" && wait "$pid"
	exec 9<&-
}

# take_turns PROFILE COMMAND...: the command gives the second shell a turn. Sets $plain and $other,
# the shells' CPU times, and $code, that of the sampler and the unwinder.
take_turns() {
	local who i collector child tracing
	rm -f ./*.go ./*.done
	WORKERS=()
	for who in plain sampled; do
		mkfifo "$who.go" "$who.done"
		worker "$who" <"$who.go" >"$who.done" &
		WORKERS+=($!)
	done
	exec 5>plain.go 6<plain.done 7>sampled.go 8<sampled.done
	percept start a.dat --session "$SESSION" --profile "$1" --pid "${WORKERS[1]}" 2>/dev/null 5>&- 7>&-
	turn 5 6 && turn 7 8
	for ((i = 0; i < TURNS; i++)); do
		if ((i % 2)); then turn 5 6 && "${@:2}"; else "${@:2}" && turn 5 6; fi
	done
	exec 5>&- 7>&-
	wait "${WORKERS[@]}"
	exec 6<&- 8<&-
	WORKERS=()
	collector=$(percept status --session "$SESSION" --format json | jq -e .pid)
	code=$(threads_cpu "$collector" percept-sample)
	tracing=$(calc "$(threads_cpu "$collector") - $code")
	for child in $(pgrep -P "$collector"); do
		code=$(calc "$code + $(threads_cpu "$child" percept-unwind)")
	done
	percept stop --session "$SESSION" 2>/dev/null
	plain=$(calc "$(<plain.cpu) + $tracing / 2")
	other=$(calc "$(<sampled.cpu) + $tracing / 2")
}

# Adds to the series NAME.more, the percentage that code adds; and to NAME.all and NAME.own, the parts
# of that which fall on every process, and on percept.
one_round() {
	local plain other code on_all
	take_turns io gated_turn
	on_all=$(calc "$other / $plain")
	take_turns io,code turn 7 8
	sample "$name.s" "$plain"
	sample "$name.more" "$(calc "100 * ($on_all * ($other + $code) / $plain - 1)")"
	sample "$name.all" "$(calc "100 * ($on_all - 1)")"
	sample "$name.own" "$(calc "100 * $code / $plain")"
}

# compare NAME LIMIT. WORKLOADS='NAME...' picks some.
compare() {
	local name=$1
	[[ -z ${WORKLOADS:-} || " $WORKLOADS " == *" $name "* ]] || return 0
	alternate one_round
	at_most "$name: more CPU time, of $(printf %.0f "$(median "$name.s")") s" "$(median "$name.more")" "$2" %
	figure "$name: the least and the most" "$(sort -g "$WORK/.samples/$name.more" | awk '{ v[NR] = $1 } END { printf "from %.1f to %.1f", v[1], v[NR] }')" %
	figure "$name: of that, what any process pays" "$(median "$name.all")" %
	figure "$name: of that, in the sampler and the unwinder" "$(median "$name.own")" %
	figure "$name: samples a second" "$(calc "$(value a.dat 'SELECT count(*) FROM sample') / $(median "$name.s")")"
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
cp -a servers/plain servers/sampled
compare pgbench 3
