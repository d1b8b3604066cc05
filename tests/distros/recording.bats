#!/usr/bin/env bats
# Real recordings, which reach each library that the collector uses.
# shellcheck disable=SC2016 # single quotes are for the inner shell
load ../common
load ../kernel/kernel

@test "a command's processes, arguments and marks are recorded, and tracefs is left as it was" {
	record -- sh -c 'echo $PPID >parent; sleep 0.2; percept mark --session "$0" halfway; burn 50' "$SESSION"
	holds a.dat "sleeping_ns + unknown_ns >= 190e6 FROM thread_summary JOIN focus_thread USING (utid) WHERE name = 'sleep'"
	holds a.dat "running_ns + unknown_ns >= 45e6 FROM thread_summary JOIN focus_thread USING (utid) WHERE name = 'burn'"
	equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'")" halfway
	contains "$(output_of percept processes a.dat)" 'sleep 0.2'
	left_nothing "$(<parent)"
}

@test "a function's calls are traced and filtered, and its probes are removed" {
	record --func callee:handle --sig '(int):long' --where 'arg1 >= 97' -- sh -c 'echo $PPID >parent; callee steady 100 100'
	equal "$(query a.dat 'SELECT args, result FROM call ORDER BY id' | xargs)" '97,194 98,196 99,198'
	left_nothing "$(<parent)"
}

@test "a stack is unwound through the C library, and its lock is named" {
	record --profile +code -- coded locks
	holds a.dat "count(*) > 0 FROM sample JOIN stack USING (stack_id) JOIN stack_frame f USING (stack_id)
		JOIN wait_object o USING (object_id) WHERE f.function = 'take_lock' AND o.name = 'cache_lock' AND NOT is_cut"
}
