#!/bin/bash
# what an armed trigger adds to pgbench
#
# Throughput drifts by more than the target, so this counts CPU time: that of all percept's processes
# with and without triggers, against the CPU time of the server and pgbench in the same seconds.
source "$(dirname "$0")/lib/harness.bash"
source "$(dirname "$0")/lib/postgres.bash"
need_tracing

cleanup() {
	percept stop --session "$SESSION" 2>/dev/null || true
	[ -z "${server:-}" ] || kill -INT "$server" 2>/dev/null
}

busy_s() {
	awk -v hz="$(getconf CLK_TCK)" '$1 == "cpu" { print ($2 + $3 + $4 + $7 + $8) / hz }' /proc/stat
}

# share SERIES OPTION...: percept's part of the CPU time that pgbench takes under it.
share() {
	local collector before own
	percept start box.dat --session "$SESSION" --ring 64M "${@:2}" 2>/dev/null
	collector=$(percept status --session "$SESSION" --format json | jq -e .pid)
	before=$(busy_s)
	"$POSTGRES/pgbench" -n -c 8 -j 2 -T "$(sized 45 1)" >pgbench.out
	own=$(tree_cpu "$collector")
	sample "$1" "$(calc "100 * $own / ($(busy_s) - $before - $own)")"
	percept stop --session "$SESSION" 2>/dev/null
}

postgres_create one
postgres_start one
plain() { share plain; }
delay() { share delay --snapshot-if 'delay_max>2s'; }
diagnosis() { share diagnosis --snapshot-if 'stall_max>2s' --snapshot-if finding:throttled; }
alternate plain delay diagnosis
figure 'a ring with no trigger' "$(median plain)" %
at_most 'a trigger on a delay adds' "$(calc "$(median delay) - $(median plain)")" 3 %
at_most 'triggers on the diagnosis add' "$(calc "$(median diagnosis) - $(median plain)")" 3 %
