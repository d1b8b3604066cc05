#!/usr/bin/env bats
# --profile code on older kernels, and for the whole machine.
# bats file_tags=arm64
load ../common
load ../kernel/kernel
load ../kernel/code

# What was sampled with a whole stack: "FUNCTION:OBJECT", for those functions.
seen() {
	query a.dat "SELECT DISTINCT f.function || ':' || ifnull(name, '') FROM sample JOIN stack USING (stack_id)
		JOIN stack_frame f USING (stack_id) LEFT JOIN wait_object USING (object_id) WHERE NOT is_cut AND $1 ORDER BY 1" | xargs
}

@test "a command's locks have their names" {
	heap_lock=$(record_code coded locks)
	equal "$(seen "f.function IN ('take_lock', 'wait_by_number') AND is_blocked AND call = 'futex'")" \
		"take_lock:$heap_lock take_lock:cache_lock take_lock:table+0x40 wait_by_number:plain_word"
}

@test "the whole machine's stacks are taken if they are asked for, but never the unwinder's" {
	start_asleep coded
	ours start a.dat --profile +code
	coded light
	ours stop
	equal "$(seen "f.function IN ('take_lock', 'light', 'unwinder_start', 'sampler_loop_run')")" 'light: take_lock:cache_lock'
}
