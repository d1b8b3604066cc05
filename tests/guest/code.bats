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

@test "a CPU that comes online during the recording has stacks" {
	echo 0 >/sys/devices/system/cpu/cpu3/online
	# shellcheck disable=SC2016 # that shell expands it
	record_code sh -c 'cd /sys/devices/system/cpu; echo 0 >cpu2/online; sleep 0.5
		for cpu in 2 3; do echo 1 >cpu$cpu/online; done; sleep 0.5
		for cpu in 2 3; do taskset -c $cpu coded light; done'
	holds a.dat "count(DISTINCT utid) = 2 FROM sample WHERE $(samples_in light)"
}
