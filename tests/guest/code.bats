#!/usr/bin/env bats
# --profile code on older kernels, and for the whole machine.
load ../common
load ../kernel/kernel
load ../kernel/code

@test "locks have their names, and a rare wait its stack" {
	check_locks
	check_rare_wait coded
}

@test "the whole machine's stacks are taken if they are asked for, but never percept's own" {
	start_asleep coded
	ours start a.dat --profile +code
	coded light
	ours stop
	equal "$(usual_stack take_lock)" 'take_lock asleep main _start'
	equal "$(usual_stack light)" 'light main _start'
	holds a.dat "count(*) = 0 FROM sample JOIN thread USING (utid) WHERE name GLOB 'percept-[su]*'"
}
