#!/usr/bin/env bats
# Comparisons and gates.
load ../common

# build FILE LINK_MS [STATUS]
build() {
	story "$1" 'make: spawn cc a; spawn cc b; join; spawn ld; join' "cc a /tmp/cc$RANDOM.s: work 100ms" 'cc b: work 100ms' "ld: work $2ms; exit ${3:-0}"
}

@test "diff explains the change by bucket, program, path and process" {
	build old 100
	build new 200
	equal "$(report '.summary[0] | [.metric, .change, .verdict]' diff old new)" '["wall",100000000,"higher"]'
	equal "$(report '[.buckets[].change_ns] | add' diff old new)" 100000000
	equal "$(report '[.programs[0].program, .path[0].program, .path[0].change_ns]' diff old new)" '["ld","ld",100000000]'
	equal "$(report '[.processes[] | .old_count == 1 and .new_count == 1] | [length, all]' diff old new)" '[4,true]'
	contains "$(percept diff old new)" 'Slower: wall time went from 200ms to 300ms'
}

@test "a gate on a change passes, fails, or is inconclusive" {
	build old 100
	build same 101
	build edge 121
	build slow 200
	percept diff old same --fail-if 'wall>+10%'
	run -4 percept diff old edge --fail-if 'wall>+10%'
	run -3 percept diff old slow --fail-if 'wall > +10%' --fail-if 'cpu>+1s'
	run -3 percept diff slow old --fail-if 'wall<-50ms'
}

@test "several runs measure the noise, and noise is not a regression" {
	for ms in 100 101 102 130 131 132 60 200 140 70 260; do
		build "$ms" "$ms"
	done
	run -3 percept diff 100,101,102 130,131,132 --fail-if 'wall>+10%'
	run -4 percept diff --fail-if 'wall>+10%' 60 200 100 -- 140 70 260
	contains "$output" 'Too noisy to tell'
	contains "$(percept diff 100,102 101,101)" 'No change beyond noise'
	percept load 100 101 102 -o old.db
	run -3 percept diff old.db --new 130 --new 131 --fail-if 'wall>+10%'
}

@test "check tests one run" {
	build good 100
	build bad 100 1
	percept check good --fail-if 'parallelism<1.4' --fail-if 'failed>0' --fail-if 'cpu>=301ms' --fail-if 'delay_p99>1s'
	run -3 percept check good --fail-if 'parallelism<1.6'
	run -3 percept check good --fail-if 'cpu>=300ms'
	run -3 percept check bad --fail-if 'failed>0'
	grep -v exit_status good >unknown
	run -4 percept check unknown --fail-if 'failed>0'
	contains "$(percept diff bad unknown --format csv)" 'failed,1,,,0,,unknown'
	fails 2 'It can test: wall' percept check good --fail-if 'speed>1'
	fails 2 'percept diff' percept check good --fail-if 'wall>+1%'
	fails 2 'in quotes' percept check good --fail-if wall
}
