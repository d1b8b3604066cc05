#!/usr/bin/env bats
# percept's numbers against the kernel's own.
load ../common
load kernel
load noise

# The bounds: the kernel bills a wake-up's first microseconds differently, and leaves out steal.
agrees() {
	local before steal run_slack=20000 wait_slack=30000 pid run wait voluntary involuntary misread=0
	# Before 5.18, sched_switch says R for a thread that another CPU wakes as it blocks.
	[[ ! $(uname -r) =~ ^5\.1[0-7]\. ]] ||
		misread="(SELECT count(*) FROM sched s WHERE s.utid = thread.utid AND end_state = 'R')"
	[ -z "${PERCEPT_GUEST:-}" ] || run_slack=250000 wait_slack=250000
	before=$(stolen_ns)
	record -- "$@" >kernel.txt
	steal=$(($(stolen_ns) - before + 10000000))
	[ -z "${PERCEPT_GUEST:-}" ] || equal "$(query a.dat 'SELECT * FROM gap')" ''
	(($(wc -l <kernel.txt) >= 2))
	cat kernel.txt
	percept threads a.dat
	while read -r pid run wait voluntary involuntary _; do
		holds a.dat "abs(running_ns - $run) <= 0.02 * $run + $run_slack * switches + $steal + unknown_ns
			AND abs(runnable_ns - $wait) <= 0.02 * $wait + $wait_slack * switches + $steal + unknown_ns
			AND abs(voluntary + moved - $voluntary) + abs(involuntary - moved - $involuntary) <= 2 * gaps
			FROM (SELECT *, voluntary + involuntary AS switches, (SELECT count(*) FROM gap) AS gaps,
				max(0, min($misread, $voluntary - voluntary)) AS moved
				FROM thread_summary JOIN thread USING (utid) WHERE tid = $pid)"
	done <kernel.txt
}

# bats test_tags=arm64
@test "hogs on one CPU agree with schedstat and getrusage" {
	agrees taskset -c "$(allowed_cpu 0)" accounted hogs
}

# bats test_tags=arm64
@test "sleepers agree with schedstat and getrusage" {
	agrees accounted sleepers
}

# bats test_tags=arm64
@test "a ping-pong on one CPU agrees with schedstat and getrusage" {
	agrees taskset -c "$(allowed_cpu 0)" accounted pingpong
}

# bats test_tags=arm64
@test "a ping-pong across CPUs agrees with schedstat and getrusage" {
	agrees accounted pingpong
}

@test "of 500 short processes, each has its parent and status, and 99% their arguments" {
	record -- spawn 500
	equal "$(query a.dat "SELECT count(*), sum(exit_code = (n - 1) % 7), sum(cmdline GLOB 'spawn child *') >= 495,
		sum(cmdline GLOB 'spawn child *' AND cmdline != 'spawn child ' || (n - 1) || ' ' || exit_code)
		FROM (SELECT *, row_number() OVER (ORDER BY start_ts) AS n FROM process
			WHERE parent_upid = (SELECT command_upid FROM recording))")" 500,500,1,0
}

# bats test_tags=arm64
@test "trace-cmd reads the file, and finds the same events" {
	record -- accounted pingpong
	trace-cmd report -N -i a.dat >report.txt
	for name in sched_switch sched_waking task_newtask sched_process_exit; do
		equal "$(grep -c " $name: " report.txt)" "$(query a.dat "SELECT count FROM event_count WHERE name = '$name'")"
	done
	grep -q 'percept: start' report.txt
}

# bats test_tags=arm64
@test "timer, network and task waits are told apart" {
	record -- sh -c 'waiter sleep 20; waiter socket 20' >own.txt
	holds a.dat "count(*) >= 17 AND sum(dur) <= 1000 * $(head -n 1 own.txt) FROM wait JOIN thread USING (utid)
		WHERE label = 'waiter sleep 20' AND wake_source = 'timer' AND waker_utid IS NULL AND dur > 4.9e6 - 1e6"
	holds a.dat "count(*) >= 5 FROM wait JOIN thread USING (utid) WHERE in_scope AND wake_source = 'network'"
	holds a.dat "count(*) >= 1 FROM wait w JOIN thread t USING (utid) JOIN thread k ON k.utid = waker_utid
		WHERE t.name = 'sh' AND t.in_scope AND k.name = 'waiter'"
}
