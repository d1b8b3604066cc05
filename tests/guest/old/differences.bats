#!/usr/bin/env bats
# What kernels before 6.1 do differently.
load ../../common
load ../../kernel/kernel

# With buffer_percent at 0, any kernel's poll returns at the first event, as theirs always does.
@test "a poll that returns at any event does not keep the reader awake" {
	ours start a.dat --profile procs
	echo 0 >"$(compgen -G '/sys/kernel/tracing/instances/percept-*')/buffer_percent"
	sleep 1.5
	ours stop
	# It rests for 50 ms, and then waits for an event. It also wakes for each flush.
	holds a.dat "sum(voluntary) BETWEEN 10 AND 20 + 50e-9 * (r.end_ts - r.start_ts)
		FROM recording r, thread_summary JOIN thread t USING (utid) WHERE t.name = 'percept-drain'"
}

@test "doctor accepts this kernel and its stacks, and leaves none in the top-level buffer" {
	equal "$(report '.checks[] | select(.check == "kernel" or .check == "stacks") | .works' doctor | xargs)" '1 1'
	lacks "$(cat /sys/kernel/tracing/trace)" 'stack trace'
}

@test "doctor gives the oldest supported version to an older kernel" {
	run -0 setarch --uname-2.6 "$PERCEPT" doctor --format json
	equal "$(jq -r '.tables.checks[] | select(.works == 0) | "\(.check): \(.fix)"' <<<"$output")" 'kernel: Use Linux 5.10 or later.'
}
