#!/bin/bash
# what user stacks add to the cost of a recording
#
# A machine's speed drifts by far more than the targets. So two shells take short turns at the same
# work, under one recording: the tracepoints cost both alike, and only one is in the scope, and sampled.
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

# Adds to the series NAME.more, the percentage that code adds, and NAME.own, percept's part of that.
one_recording() {
	local who i collector child code=0 tracing plain sampled
	rm -f ./*.go ./*.done
	WORKERS=()
	for who in plain sampled; do
		mkfifo "$who.go" "$who.done"
		worker "$who" <"$who.go" >"$who.done" &
		WORKERS+=($!)
	done
	exec 5>plain.go 6<plain.done 7>sampled.go 8<sampled.done
	percept start a.dat --session "$SESSION" --profile io,code --pid "${WORKERS[1]}" 2>/dev/null 5>&- 7>&-
	turn 5 6 && turn 7 8
	for ((i = 0; i < TURNS; i++)); do
		if ((i % 2)); then turn 5 6 && turn 7 8; else turn 7 8 && turn 5 6; fi
	done
	exec 5>&- 7>&-
	wait "${WORKERS[@]}"
	exec 6<&- 8<&-
	WORKERS=()
	collector=$(percept status --session "$SESSION" --format json | jq -e .pid)
	for child in $(pgrep -P "$collector"); do
		code=$(calc "$code + $(threads_cpu "$child" percept-unwind)")
	done
	code=$(calc "$code + $(threads_cpu "$collector" percept-sample)")
	tracing=$(calc "$(threads_cpu "$collector") - $(threads_cpu "$collector" percept-sample)")
	percept stop --session "$SESSION" 2>/dev/null
	plain=$(calc "$(<plain.cpu) + $tracing / 2")
	sampled=$(calc "$(<sampled.cpu) + $tracing / 2 + $code")
	sample "$name.s" "$plain"
	sample "$name.more" "$(calc "100 * ($sampled / $plain - 1)")"
	sample "$name.own" "$(calc "100 * $code / $plain")"
}

# compare NAME LIMIT. WORKLOADS='NAME...' picks some.
compare() {
	local name=$1
	[[ -z ${WORKLOADS:-} || " $WORKLOADS " == *" $name "* ]] || return 0
	alternate one_recording
	at_most "$name: more CPU time, of $(printf %.0f "$(median "$name.s")") s" "$(median "$name.more")" "$2" %
	figure "$name: the least and the most" "$(sort -g "$WORK/.samples/$name.more" | awk '{ v[NR] = $1 } END { printf "from %.1f to %.1f", v[1], v[NR] }')" %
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
