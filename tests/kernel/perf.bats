#!/usr/bin/env bats
# Real recordings by perf, against what perf itself and percept's own recording make of them.
load ../common
load kernel

# perf ARGUMENT...: with no cache of build ids in the user's home.
perf() {
	type -P perf >/dev/null || skip_unless_ci 'perf is not installed' || return
	command perf --buildid-dir "$BATS_TEST_TMPDIR/ids" "$@" 3>&-
}

LEAN=(-N --no-bpf-event --synth=task)

# Each switch and wake-up as "NANOSECONDS CPU TID".
by_perf_script() {
	perf script -i "$1" --ns -F time,cpu,event,trace | sed -En \
		-e 's/^ *\[0*([0-9]+)\] +([0-9]+)\.([0-9]+): +sched:sched_switch: .* next_pid=([0-9]+) .*/\2\3 \1 \4/p' \
		-e 's/^ *\[0*([0-9]+)\] +([0-9]+)\.([0-9]+): +sched:sched_waking: .* pid=([0-9]+) .*/\2\3 \1 \4/p' | sort
}

by_percept() {
	output_of percept export "$1" --no-cache --format jsonl | grep -E '"type":"(switch|waking)"' |
		sed -E 's/.*"ts":([0-9]+),"cpu":([0-9]+),.*"(next|target)_tid":([0-9]+).*/\1 \2 \4/' | sort
}

@test "a file, a compressed file and a pipe have the events that perf script prints" {
	perf sched record "${LEAN[@]}" -o plain.data -- pingpong 300
	perf sched record "${LEAN[@]}" -z -o packed.data -- pingpong 300
	perf sched record "${LEAN[@]}" -o - -- pingpong 300 >piped.data
	for file in plain.data packed.data piped.data; do
		by_perf_script "$file" >expected
		(($(wc -l <expected) > 600))
		by_percept "$file" | diff - expected
		equal "$(query "$file" 'SELECT command FROM recording')" 'pingpong 300'
	done
	gzip -c piped.data | by_percept - | diff - expected
}

@test "each timeslice is as long as perf sched timehist says" {
	perf sched record "${LEAN[@]}" -o perf.data -- sh -c 'pool even 3 10; pingpong 100'
	# Its lines as (end, tid, run time), in microseconds.
	perf sched timehist -i perf.data |
		sed -En 's/^ *([0-9]+)\.([0-9]+) \[[0-9]+\] +(worker-[0-9]|pingpong)\[([0-9]+)[]/].* ([0-9]+)\.([0-9]+) *$/(\1\2, \4, \5\6)/p' >theirs
	(($(wc -l <theirs) > 100))
	# timehist counts a gap as the time of the task that ends it.
	equal "$(query perf.data "WITH theirs (end_us, tid, us) AS (VALUES $(head -n 400 theirs | paste -sd ,))
		SELECT * FROM theirs WHERE end_us NOT IN (SELECT (ts + dur) / 1000 FROM gap)
		AND NOT EXISTS (SELECT 1 FROM sched s JOIN thread t USING (utid)
			WHERE t.tid = theirs.tid AND (ts + dur) / 1000 = end_us
			AND (dur / 1000 = us OR EXISTS (SELECT 1 FROM gap g WHERE g.cpu = s.cpu AND g.ts + g.dur = s.ts)))")" ''
}

@test "perf's recording and percept's own tell the same of one run" {
	ours start a.dat
	perf sched record "${LEAN[@]}" -k mono -o perf.data \
		-e irq:softirq_entry,irq:softirq_exit,timer:hrtimer_expire_entry,timer:hrtimer_expire_exit -- \
		sh -c 'pool even 2 10; waiter sleep 10; burn 10; true' >/dev/null
	ours stop
	pids=$(query perf.data 'SELECT group_concat(pid) FROM process, recording WHERE in_scope AND upid <> command_upid' | tr -d '"')
	tree="SELECT p.program, p.pid, q.pid, count(*), p.end_ts IS NOT NULL FROM process p JOIN process q ON q.upid = p.parent_upid
		JOIN thread t ON t.upid = p.upid WHERE p.pid IN ($pids) GROUP BY p.upid ORDER BY p.start_ts"
	equal "$(query perf.data "$tree" | cut -d , -f 1,4,5 | paste -sd ' ')" 'pool,3,1 waiter,1,1 burn,1,1'
	equal "$(query perf.data "$tree")" "$(query a.dat "$tree")"
	# perf script has no flags, and so cannot tell that no task made these wake-ups.
	timers="FROM wait JOIN thread USING (utid) JOIN process USING (upid) WHERE pid IN ($pids) AND wake_source = 'timer'"
	holds perf.data "abs(count(*) - $(query a.dat "SELECT count(*) $timers")) <= (SELECT count(*) FROM gap) + $(query a.dat 'SELECT count(*) FROM gap')
		AND count(*) > 0 AND count(waker_utid) = 0 $timers"
}

@test "lost records are counted, and their time is a gap" {
	# shellcheck disable=SC2016 # that shell expands it
	perf sched record "${LEAN[@]}" -m 8 -o perf.data -- sh -c 'kill -STOP $PPID; pingpong 2000; kill -CONT $PPID'
	lost=$(perf script -i perf.data --show-lost-events | awk '/PERF_RECORD_LOST lost/ { sum += $NF } END { print sum + 0 }')
	# 32 KB for each CPU hold few of 4,000 switches. A last loss is only in the kernel's counters.
	holds perf.data "lost_events >= max($lost, 1000) AND EXISTS (SELECT 1 FROM gap WHERE cause = 'lost_events') FROM recording"
}

@test "switch records alone give the running times that perf script shows" {
	perf record "${LEAN[@]}" -e dummy --switch-events --sample-cpu -o perf.data -- accounted sleepers >kernel.txt
	perf script -i perf.data --ns --show-switch-events --show-task-events -F tid,time | tr -d .: | awk '
		/SWITCH IN/ { since[$1] = $2 }
		/SWITCH OUT|RECORD_EXIT/ && since[$1] { ran[$1] += $2 - since[$1]; since[$1] = 0 }
		END { for (tid in ran) printf "%d %.0f\n", tid, ran[tid] }' >theirs
	(($(wc -l <kernel.txt) >= 2))
	while read -r pid _; do
		# awk's numbers have 53 bits, and a time in nanoseconds may have more.
		holds perf.data "abs(running_ns - $(awk -v pid="$pid" '$1 == pid { print $2 }' theirs)) <= 64 * (1 + voluntary + involuntary)
			FROM thread_summary JOIN thread USING (utid) WHERE tid = $pid"
	done <kernel.txt
	holds perf.data 'sum(idle_ns) = 0 FROM cpu_summary'
}

@test "call chains name what ran and where it waited, until the program is rebuilt" {
	cp "$BUILD/tests/workloads/coded" .
	perf record "${LEAN[@]}" -B -g --switch-events -e sched:sched_switch,sched:sched_waking,cpu-clock/freq=499/ \
		-o perf.data -- ./coded light locks
	theirs=$(perf script -i perf.data -G -F event,ip,sym | grep -c 'cpu-clock.* light$')
	((theirs > 10))
	holds perf.data "count(*) >= $theirs FROM sample WHERE NOT is_blocked AND stack_id IN (SELECT stack_id FROM stack_frame WHERE function = 'light')"
	holds perf.data "count(*) > 0 FROM sample JOIN stack_frame USING (stack_id) WHERE is_blocked AND module GLOB '*/libc.so*'"
	contains "$(output_of percept export perf.data --format jsonl | grep '"type":"stack"')" futex
	cp "$BUILD/tests/workloads/burn" coded
	contains "$(percept code --no-cache perf.data 2>&1)" "Functions are unnamed in 1 file, $PWD/coded"
}
