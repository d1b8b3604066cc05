#!/usr/bin/env bats
# perf.data files that a generator wrote. tests/kernel/perf.bats has those of perf itself.
load ../common

slices() {
	query "$1" 'SELECT ts, dur, cpu, tid, end_state FROM sched JOIN thread USING (utid) ORDER BY cpu, ts' | md5sum
}

wakes() {
	query "$1" 'SELECT ts, dur, tid, wake_source FROM wait JOIN thread USING (utid) ORDER BY 1, 3' | md5sum
}

@test "other kernels' records tell the same in a perf.data as in their trace.dat" {
	need_shared_traces
	count=0
	for trace in "$SHARED_TRACES"/*.dat; do
		perfify -z "$trace" >perf.data
		percept load "$trace" -o dat.db 2>/dev/null
		percept load perf.data -o perf.db 2>/dev/null
		holds perf.db 'count(*) > 300 FROM sched'
		equal "$trace $(slices perf.db) $(wakes perf.db)" "$trace $(slices dat.db) $(wakes dat.db)"
		rm dat.db perf.db
		count=$((count + 1))
	done
	((count >= 5))
}

@test "a perf.data may come through a pipe or packed, and its export loads back" {
	for options in -p -f -s; do
		perfify "$options" >perf.data
		equal "$(query perf.data 'SELECT command, lost_events FROM recording')" 'make all,4'
		zstd -c perf.data | percept export - --format jsonl >events.jsonl
		equal "$(slices events.jsonl)" "$(slices perf.data)"
		rm ./*.db
	done
}
