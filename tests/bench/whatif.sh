#!/bin/bash
# predictions from one CPU, against runs on two
source "$(dirname "$0")/lib/harness.bash"
need_tracing
(($(nproc) >= 2)) || skip 'it needs two CPUs'

# predict LABEL 'WHATIF OPTIONS' 'COMMAND' ['CHANGED COMMAND']
predict() {
	local round said
	for ((round = 0; round < RUNS; round++)); do
		record one.dat -- taskset -c 0 sh -c "$3"
		record two.dat -- taskset -c 0,1 sh -c "${4:-$3}"
		# shellcheck disable=SC2086 # several words
		said=$(percept whatif one.dat --cpus 2 $2 --format json | jq .tables.whatif[0].estimate_ns)
		sample "$1" "$(calc "$said / $(value two.dat 'SELECT wall_ns FROM focus')")"
	done
	at_most "$1: error" "$(calc "100 * sqrt(($(median "$1") - 1) ^ 2)")" 10 %
}

work=$(sized 100 20)
predict 'fork and join' '' "pool phases 4 $work"
predict 'make -j4' '' "make -s -B -C $ROOT -j4 BUILD=$WORK/build $(base_objects | xargs)"
steps="burn $((3 * work)) & burn $((2 * work)) & wait; burn"
predict 'one step halved' '--speedup burn?*step=2' "$steps $((4 * work)) step; true" "$steps $((2 * work)) step; true"
