#!/bin/bash
# a ping-pong on every CPU at nice -20, beside 60 hogs
source "$(dirname "$0")/lib/harness.bash"
need_tracing
hogs=()
cleanup() { kill "${hogs[@]}"; }
for _ in {1..60}; do
	burn 600000 &
	hogs+=($!)
done
# shellcheck disable=SC2016 # for the inner shell
record a.dat -- bash -c 'for ((cpu = 0; cpu < $(nproc); cpu++)); do
	taskset -c "$cpu" nice -n -20 perf bench sched pipe -l "$0" & done; wait' "$(sized 400000 3000)"
figure 'events' "$(value a.dat 'SELECT sum(count) FROM event_count')"
at_most 'lost' "$(value a.dat 'SELECT lost_events FROM recording')" 0
