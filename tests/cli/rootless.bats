#!/usr/bin/env bats
# What reports make of a recording with only the scope's switches.
load ../common

# On 2 CPUs: make runs for 10 ms, and blocks until 90. cc is born at 10, runs from 12 to 40, is
# preempted, and runs from 50 to its exit at 88. make then runs until 100.
write_story() {
	cat >a.jsonl <<-'END'
		{"type":"fact", "key":"scoped", "value":"1"}
		{"type":"fact", "key":"scope_only", "value":"1"}
		{"type":"fact", "key":"online_cpus", "value":"0-1"}
		{"ts":"1s", "type":"fork", "tid":0, "child_tid":10, "name":"make"}
		{"type":"scope", "pid":10}
		{"type":"switch", "next_tid":10}
		{"ts":"+10ms", "type":"fork", "child_tid":11, "name":"cc"}
		{"type":"switch", "prev_state":"S", "next_tid":0}
		{"ts":"+2ms", "cpu":1, "type":"switch", "next_tid":11}
		{"ts":"+28ms", "cpu":1, "type":"switch", "prev_state":"R", "next_tid":0}
	END
	printf '%s\n' "$@" >>a.jsonl
	cat >>a.jsonl <<-'END'
		{"ts":"+10ms", "cpu":1, "type":"switch", "next_tid":11}
		{"ts":"+38ms", "cpu":1, "type":"exit"}
		{"cpu":1, "type":"switch", "prev_state":"X", "next_tid":0}
		{"ts":"+2ms", "type":"switch", "next_tid":10}
		{"ts":"+10ms", "type":"exit"}
		{"type":"switch", "prev_state":"X", "next_tid":0}
		{"type":"exit_status", "tid":10}
	END
}

thread_times() {
	query a.jsonl 'SELECT name, running_ns / 1000000, runnable_ns / 1000000, sleeping_ns / 1000000, unknown_ns / 1000000
		FROM thread_summary ORDER BY utid' | xargs
}

@test "a wait lasts until its thread runs, and a CPU that the scope leaves is unknown, not idle" {
	write_story
	equal "$(thread_times)" 'make,20,0,80,0 cc,66,12,0,0'
	equal "$(query a.jsonl 'SELECT idle_ns, unknown_ns / 1000000 FROM cpu_summary ORDER BY cpu' | xargs)" '0,80 0,34'
	equal "$(query a.jsonl 'SELECT bucket, core_ns / 1000000 FROM core_ledger WHERE core_ns ORDER BY 2' | xargs)" 'used,86 unknown,114'
	equal "$(query a.jsonl 'SELECT (SELECT count(*) FROM anomaly) + (SELECT count(*) FROM gap)')" 0
}

@test "after a loss on one CPU, a thread that waited on another is unknown too" {
	write_story '{"cpu":1, "type":"lost", "count":4}'
	equal "$(thread_times)" 'make,20,0,30,50 cc,66,2,0,10'
}

@test "the summary has phases and what ran alone, but no finding and no delays" {
	write_story
	text=$(output_of percept report a.jsonl 2>&1 | tr -s ' \n' ' ')
	contains "$text" 'Recorded without root, so wakers and other processes are unknown'
	contains "$text" 'Cannot tell: without root'
	contains "$text" 'Ran alone cc, for 38.0ms from 50.0ms'
	contains "$text" 'Queue delay unknown'
	equal "$(query a.jsonl 'SELECT verdict, at_stake_ns, (SELECT count(*) FROM finding) FROM verdict')" cannot_tell,,0
	equal "$(query a.jsonl 'SELECT label FROM phase ORDER BY end_ts - start_ts DESC LIMIT 1')" cc
}

@test "what needs wakers is refused, and its gates are inconclusive" {
	write_story
	fails 1 'the critical path needs wakers' percept path a.jsonl
	fails 1 'a replay needs wakers' percept whatif a.jsonl
	equal "$(query a.jsonl 'SELECT (SELECT count(*) FROM whatif), (SELECT count(*) FROM critical_path)')" 0,0
	for gate in 'delay_max>1s' 'queued>1s' finding:serial 'at_stake>1s'; do
		run -4 percept check a.jsonl --fail-if "$gate"
	done
	run -3 percept check a.jsonl --fail-if 'cpu>80ms'
}
