#!/usr/bin/env bats
# What --snapshot-if refuses, and the gates that came with it.
load ../common

@test "a trigger that cannot work is refused before anything is recorded" {
	fails 2 '--ring 64M' percept start a.dat --snapshot-if 'failed>0'
	fails 2 'name a file' percept start - --ring 1M --snapshot-if 'failed>0'
	fails 2 "in quotes, like 'delay_max>50ms'" percept start a.dat --ring 1M --snapshot-if 'delay_max'
	fails 2 'needs a unit' percept start a.dat --ring 1M --snapshot-if 'delay_max>50'
	for gate in 'wall>1s' 'delay_max<1ms' 'delay_max>+10%' 'failed>3'; do
		fails 2 'is about no moment' percept run --ring 1M --snapshot-if "$gate" -- true
	done
	fails 2 'needs --snapshot-if' percept start a.dat --ring 1M --snapshot-keep 3
	fails 2 'keep no snapshot' percept start a.dat --ring 1M --snapshot-if 'failed>0' --snapshot-keep 0
	equal "$(ls)" ''
}

@test "a job has no stalls to test, and a recording with no calls no longest one" {
	story a.jsonl 'make: spawn cc; join' 'cc: work 100ms'
	run -4 percept check a.jsonl --fail-if 'stall_max>1ms'
	contains "$output" 'does not tell'
	run -4 percept check a.jsonl --fail-if 'call_max>1ms'
	contains "$output" 'does not tell'
}
