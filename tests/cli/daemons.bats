#!/usr/bin/env bats
# A build whose work is done by a process that it did not start.
load ../common
load diagnosis

# cached_build SLOTS: eight compilations of 100 ms, each of which a server's thread runs for a client.
cached_build() {
	story a.jsonl "make -j$1: repeat 8; slots $1; spawn client; end; join" '[client] sccache gcc -c unit{}.c: work 1ms; send in; receive out' \
		'outside cached: thread handler; thread handler; join' \
		'handler: forever; receive in; spawn compile; join; send out; end' '[compile] gcc: work 100ms'
}

@test "a daemon's work takes the slot of the job that waits for it" {
	cached_build 1
	equal "$(findings) $(finding suggestion)" 'job_limit,make Raise its -j1 to -j2.'
	holds a.jsonl 'cost_ns BETWEEN 395e6 AND 405e6 FROM finding'
}

@test "a build whose daemon fills the CPUs is healthy, and the daemon is named" {
	cached_build 2
	equal "$(findings)" none
	holds a.jsonl "daemon_ns BETWEEN 790e6 AND 800e6 AND name = 'cached' FROM verdict JOIN process ON upid = daemon_upid"
	contains "$(percept why a.jsonl)" '"cached", which it did not start, used 1.9'
}

@test "a daemon's child is named after the client that it works for" {
	cached_build 1
	equal "$(report '[.chain[] | select(.outside == 1).job][0:2]' path a.jsonl)" '["gcc for sccache unit0.c","gcc for sccache unit1.c"]'
}

@test "a daemon's work is named, and --speedup reaches it" {
	story a.jsonl 'client: repeat 4; send 1; receive 2; end' \
		'outside sccache: forever; receive 1; spawn compile; join; send 2; end' '[compile] rustc --crate-name serde lib.rs: work 100ms'
	equal "$(finding kind) $(finding cost_ns)" 'external_wait 400000000'
	contains "$(finding text)" '"rustc serde"'
	equal "$(report '.whatif[0] | [.baseline_ns, .estimate_ns] | map(. / 1e6)' whatif a.jsonl --speedup rustc=4)" '[400,100]'
}

@test "a daemon's work for more jobs at once still needs CPUs" {
	story a.jsonl 'make -j1: repeat 8; slots 1; spawn client; end; join' 'client: send in; receive out' \
		'outside cached: forever; receive in; work 100ms; send out; end'
	equal "$(report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl --jobs 8)" 400
	equal "$(report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl --jobs 8 --cpus 8)" 100
}

@test "a long last job that the daemon runs is serial, and gains what splitting it would" {
	story a.jsonl 'make -j2: repeat 8; slots 2; spawn client; end; join; spawn last; join' \
		'[client] sccache gcc -c unit{}.c: work 1ms; send in; receive out' '[last] sccache gcc -c big.c: work 1ms; send big; receive done' \
		'outside cached: background handler; background handler; receive big; spawn long; join; send done; receive big' \
		'handler: forever; receive in; spawn compile; join; send out; end' '[compile] gcc: work 100ms' '[long] gcc: work 400ms'
	equal "$(finding kind) $(finding culprit)" 'serial sccache gcc -c big.c'
	holds a.jsonl 'cost_ns BETWEEN 195e6 AND 205e6 FROM finding'
}

@test "a server that works in its own thread is not said to gain from more clients" {
	story a.jsonl 'xargs: repeat 8; spawn client; join; end' 'client: work 1ms; send in; receive out' \
		'outside server: forever; receive in; work 100ms; send out; end'
	equal "$(findings)" external_wait,server
}

@test "a wait behind the daemon's other work is not kept in a replay with fewer jobs" {
	build=('[client] sccache gcc -c unit{}.c: work 1ms; send in; receive out' 'handler: forever; receive in; spawn compile; join; send out; end' '[compile] gcc: work 100ms'
		'outside cached: repeat 4; thread handler; end; join')
	story a.jsonl 'make -j4: repeat 12; slots 4; spawn client; end; join' "${build[@]}"
	story real.jsonl 'make -j2: repeat 12; slots 2; spawn client; end; join' "${build[@]}"
	equal "$(report ".whatif[0].estimate_ns / 1e6 / $(wall_ms real.jsonl) | . > 0.97 and . < 1.03" whatif a.jsonl --jobs 2)" true
	equal "$(report '.whatif[0] | [.work_ns, .daemon_ns] | map(. / 1e6 | round)' whatif a.jsonl --jobs 2)" '[12,1200]'
}

@test "--speedup reaches a daemon's program that the job runs too" {
	story a.jsonl 'make: spawn client; join; spawn link; join' 'client: send 1; receive 2' '[link] gcc -o app: work 20ms' \
		'outside cached: forever; receive 1; spawn compile; join; send 2; end' '[compile] gcc: work 100ms'
	equal "$(report '.whatif[0].estimate_ns / 1e6' whatif a.jsonl --speedup gcc=2)" 60
}
