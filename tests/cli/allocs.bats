#!/usr/bin/env bats
# percept allocs, on a story worked out on paper. Threads 10 and 11 are one process, and the live
# bytes after each millisecond are:
#
#	ms	1	2	3	4	5	6	7
#	live	100	1100	1150	150	450	450	400
load ../common

alloc() {
	echo "{\"ts\":\"$1ms\",\"type\":\"alloc\",\"cpu\":$(($2 - 10)),\"address\":$3,\"size\":$4,\"caller\":\"$5\"${6:-}}"
}

free() {
	echo "{\"ts\":\"$1ms\",\"type\":\"free\",\"cpu\":$(($2 - 10)),\"address\":$3${4:-}}"
}

# heap [LINE]: that line comes at 3 ms.
heap() {
	echo '{"ts":0,"type":"switch","next_tid":9}
		{"type":"fork","child_tid":10,"name":"app"}
		{"type":"switch","next_tid":10}
		{"type":"fork","child_tid":11,"thread":true,"name":"helper"}
		{"type":"switch","cpu":1,"next_tid":11}'
	alloc 1 10 4096 100 config
	alloc 2 10 8192 1000 parse
	alloc 3 11 512 50 'log\u001b[31m'
	echo "${1:-}"
	free 4 11 8192
	free 4 11 999
	alloc 5 10 8192 300 parse
	free 6 10 8192 ',"realloc":true'
	alloc 6 10 null 9000 parse ',"kept_address":8192'
	free 7 10 512
}

exits() {
	echo '{"ts":"8ms","type":"exit","cpu":1}
		{"type":"switch","cpu":1,"prev_state":"X","next_tid":0}
		{"type":"exit"}
		{"type":"switch","prev_state":"Z","next_tid":0}
		{"ts":"10ms","type":"other"}'
}

# totals [OPTION]...
totals() {
	report '.summary[0] | [.blocks, .bytes, .peak_bytes, .peak_time_ns, .unfreed_bytes, .unfreed_basis]' allocs a.jsonl "$@"
}

@test "the peak, the live bytes and what was never freed" {
	{ heap && exits; } >a.jsonl
	equal "$(totals)" '[4,1450,1150,3000000,400,"exact"]'
	equal "$(report '[.callers[] | [.caller[:3], .unfreed_bytes, .at_peak_bytes, .bytes]]' allocs a.jsonl)" \
		'[["par",300,1000,1300],["con",100,100,100],["log",0,50,50]]'
	equal "$(report '[.live[] | select(.time_ns % 1000000 == 0) | .live_bytes]' allocs a.jsonl)" \
		'[0,100,1100,1150,150,450,450,400,0,0]'
	contains "$(output_of percept allocs a.jsonl)" 'Never freed  400 B in 2 blocks'
	lacks "$(output_of percept allocs a.jsonl)" $'\e'
}

@test "a window and a selection count the blocks that they allocated, whoever frees them" {
	{ heap && exits; } >a.jsonl
	equal "$(totals --from 4.5ms --to 6.5ms)" '[1,300,450,5000000,300,"exact"]'
	equal "$(totals --select helper)" '[1,50,50,3000000,0,"exact"]'
	percept export --format jsonl --select helper a.jsonl >b.jsonl
	equal "$(query b.jsonl 'SELECT size, dur FROM allocation')" 50,4000000
}

@test "a process that lives on, or tracing that stops, gives an upper bound" {
	{ heap && echo '{"ts":"10ms","type":"other"}'; } >a.jsonl
	equal "$(totals)" '[4,1450,1150,3000000,400,"upper_bound"]'
	{ heap '{"ts":"3.5ms","type":"alloc_stop"}' && exits; } >a.jsonl
	equal "$(totals)" '[3,1150,1150,3000000,1150,"upper_bound"]'
	equal "$(report '[.live[] | select(.time_ns >= 3500000) | .live_bytes] | unique' allocs a.jsonl)" '[null]'
	contains "$(output_of percept allocs a.jsonl)" 'Never freed  at most 1.1 KB'
}

@test "with events or frees missing, the peak and what was never freed are unknown" {
	for line in '{"type":"lost"}' '{"type":"anomaly","name":"call_events_lost"}' "$(alloc 3 10 4096 0 again)" \
		"$(alloc 3 10 9191 1 inside)" "$(alloc 3 10 8200 8 carved ',"function":"pool_get"')"; do
		{ heap "$line" && exits; } >a.jsonl
		equal "$(totals | jq -c '.[2:]')" '[null,null,null,"unknown"]'
		equal "$(report '[.callers[].unfreed_bytes, .live[].live_bytes] | unique' allocs a.jsonl)" '[null]'
		contains "$(output_of percept allocs a.jsonl)" 'Never freed  unknown'
	done
}

@test "the blocks of a process that began earlier are not called exact" {
	{ echo '{"ts":0,"type":"switch","next_tid":10}' && alloc 1 10 4096 100 config &&
		echo '{"ts":"2ms","type":"exit","pid":10}
			{"type":"switch","prev_state":"Z","next_tid":0}'; } >a.jsonl
	equal "$(totals | jq -c '.[4:]')" '[100,"later_blocks"]'
}

@test "the text shortens templates and explains unknown callers, and the summary points to it" {
	{ heap "$(alloc 3 10 64 1 'Cache<std::string, std::vector<int> >::get(int)' && alloc 3 10 128 1 '')" && exits; } >a.jsonl
	contains "$(output_of percept allocs a.jsonl)" 'Cache<>::get(int)'
	contains "$(output_of percept allocs a.jsonl)" '(unknown) is all the callers'
	contains "$(output_of percept report a.jsonl)" 'percept allocs a.jsonl'
}

@test "a recording or an old database with no allocations says how to get them" {
	for file in recording-1.dat database-1.db database-3.db; do
		cp "$ROOT/tests/fixtures/$file" .
		contains "$(output_of percept allocs --recording 1 "$file")" 'Record with --alloc'
	done
}

@test "a bad --alloc is refused with its remedy" {
	local callee=$BUILD/tests/workloads/callee
	fails 2 'add --alloc BINARY' percept start a.dat --alloc-min 1K
	fails 1 'defines no malloc or free' percept start a.dat --alloc "$callee"
	fails 2 'needs SYMBOL=KIND' percept start a.dat --alloc "$callee:leap"
	fails 2 'Use malloc, calloc' percept start a.dat --alloc "$callee:leap=new"
	fails 2 'no function that frees' percept start a.dat --alloc "$callee:leap=malloc"
}
