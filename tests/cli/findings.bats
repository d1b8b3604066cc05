#!/usr/bin/env bats
# Each kind of finding, the ledger, the path and the replay, on simulated machines with two CPUs.
load ../common

# Each finding as KIND,CULPRIT, or "none". That word comes from percept, so silence is not taken for it.
findings() {
	query a.jsonl "SELECT kind, name FROM (SELECT rank, kind, coalesce(t.name, p.name) AS name FROM finding f
		LEFT JOIN process p USING (upid) LEFT JOIN thread t USING (utid)
		UNION ALL SELECT 0, 'none', NULL WHERE NOT EXISTS (SELECT 1 FROM finding)) ORDER BY rank" | xargs | sed 's/^none,$/none/'
}

ledger() {
	query a.jsonl 'SELECT bucket, core_ns / 1000000 FROM core_ledger WHERE core_ns' | xargs
}

@test "a healthy program has no findings" {
	story a.jsonl 'make: spawn cc; spawn cc; spawn cc; spawn cc; join' 'cc: work 100ms'
	equal "$(findings)" none
	equal "$(ledger)" used,400
	contains "$(percept why a.jsonl)" 'No findings'
}

@test "serial: one job, named by its command line, at the head of the report" {
	story a.jsonl 'make: spawn cc; spawn cc; join; spawn ld; join' 'cc: work 100ms' 'ld big.o: work 300ms'
	equal "$(findings)" serial,ld
	equal "$(ledger)" 'used,500 serial,300'
	contains "$(percept report a.jsonl)" '1 SERIAL   "ld big.o" was the only job for 300ms (75% of wall time)'
	contains "$(percept why a.jsonl)" 'percept processes a.jsonl --from 100ms --to 400ms'
}

@test "serial: many jobs, one at a time; and too few for a large machine" {
	story a.jsonl 'make: repeat 20; spawn cc; join; end' 'cc: work 20ms'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'one at a time for 400ms'
	story a.jsonl 'cpus 16' 'make: spawn cc; spawn cc; spawn cc; join' 'cc: work 100ms'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'work for 3.0 of the 16 CPUs'
}

@test "starved, by whom" {
	story a.jsonl 'make: spawn cc; spawn cc; join' 'cc: work 200ms' 'outside backup: work 9s' 'outside cron: repeat 999; work 1ms; sleep 50ms; end'
	equal "$(findings)" starved,backup
}

@test "oversubscribed" {
	story a.jsonl 'pool: repeat 12; thread worker; end; join' 'worker: work 50ms'
	equal "$(findings)" oversubscribed,worker
}

@test "lock_contention names who holds the lock longest, and absorbs serial" {
	story a.jsonl 'pool: thread w1; thread w1; thread holder; thread w1; join' \
		'w1: repeat 50; lock; work 1ms; unlock; work 10us; end' 'holder: repeat 50; lock; work 3ms; unlock; work 10us; end'
	equal "$(findings)" lock_contention,holder
	story a.jsonl 'pool: thread w; thread w; join' 'w: repeat 50; lock; work 10us; unlock; work 4ms; end'
	equal "$(findings)" none
}

# pipeline STEP: what the middle stage does with each item.
pipeline() {
	story a.jsonl 'sh: spawn read; spawn middle; spawn write; join' 'read: repeat 100; work 1ms; send 1; end' \
		"middle: repeat 100; receive 1; $1; send 2; end" 'write: repeat 100; receive 2; work 1ms; end'
}

@test "pipeline_bottleneck is the slow stage, even if it uses the least CPU, and absorbs sleep_polling" {
	pipeline 'work 10us; sleep 5ms'
	equal "$(findings)" pipeline_bottleneck,middle
	pipeline 'work 8ms'
	equal "$(findings)" pipeline_bottleneck,middle
	pipeline 'work 1ms'
	equal "$(findings)" none
}

@test "straggler" {
	story a.jsonl 'pool: thread quick; thread slow; join' 'quick: work 100ms' 'slow: work 400ms'
	equal "$(findings)" straggler,slow
}

@test "a straggler at a barrier is still one when other work starves it" {
	team=('pool: thread worker1; thread worker2; join'
		'worker1: repeat 50; work 10ms; send 1; receive 2; end'
		'worker2: repeat 50; work 30ms; receive 1; send 2; end')
	story a.jsonl "${team[@]}"
	equal "$(findings)" straggler,worker2
	story a.jsonl "${team[@]}" 'outside '{a,b,c,d}': work 9s'
	equal "$(query a.jsonl "SELECT kind FROM finding WHERE kind != 'starved'")" straggler
}

@test "sleep_polling, io_bound and external_wait, each with its bucket" {
	story a.jsonl 'poll: repeat 50; work 100us; sleep 10ms; end'
	equal "$(findings) $(ledger)" 'sleep_polling,poll used,5 serial,5 timer,1000'
	story a.jsonl 'db: repeat 50; work 100us; disk 10ms; end'
	equal "$(findings) $(ledger)" 'io_bound,db used,5 serial,5 disk,1000'
	story a.jsonl 'get: repeat 50; work 100us; net 10ms; end'
	equal "$(findings) $(ledger)" 'external_wait,get used,5 serial,5 network,1000'
	story a.jsonl 'client: send 1; receive 2' 'outside daemon: receive 1; work 100ms; send 2'
	equal "$(findings) $(ledger)" 'external_wait,daemon outside,100 outside_process,100'
}

@test "pinned" {
	story a.jsonl 'pool: pin 0; thread w; thread w; join' 'w: work 100ms'
	equal "$(findings)" pinned,w
	holds a.jsonl "core_ns > 190e6 FROM core_ledger WHERE bucket = 'idle_while_queued'"
}

@test "throttled" {
	cat >a.jsonl <<-'END'
		{"type":"fact","key":"cpu_quota_ns","value":"20000000"}
		{"type":"fact","key":"cpu_period_ns","value":"100000000"}
		{"ts":1,"type":"switch","next_tid":1,"next_name":"app"}
		{"type":"throttle"}
		{"ts":"+20ms","type":"switch","prev_state":"R+","next_tid":0}
		{"ts":"+80ms","type":"switch","next_tid":1}
		{"type":"throttle","periods":1,"throttled_periods":1,"throttled_ns":80000000}
	END
	equal "$(findings 2>/dev/null) $(ledger 2>/dev/null)" 'throttled,app used,20 throttled,80'
}

@test "fork_storm absorbs serial" {
	story a.jsonl 'sh: repeat 300; work 200us; spawn expr; join; end' 'expr: work 800us'
	equal "$(findings)" fork_storm,sh
}

@test "gaps lower the confidence, visibly" {
	story whole.jsonl 'job: repeat 100; work 2ms; sleep 100us; end'
	awk '/"switch"/ && ++n > 100 && n < 160 { next } 1' whole.jsonl | jq -c 'select(.type != "waking" or .seq < 200 or .seq > 500)' >a.jsonl
	equal "$(query whole.jsonl 'SELECT confidence FROM finding')" high
	contains "$(percept why a.jsonl 2>&1)" 'low confidence'
}

chain() {
	report '.chain[] | "\(.command):\(.dur / 1e6)"' path a.jsonl "$@" | xargs
}

@test "the path follows the last child, through the disk, and to a selected process's end" {
	story a.jsonl 'make: work 10ms; spawn short; spawn long; join; work 5ms' 'short: work 20ms' 'long: work 30ms; disk 40ms; work 10ms'
	equal "$(chain)" 'make:10 long:80 make:5'
	equal "$(report '.totals[0] | [.program, .state, .dur]' path a.jsonl --to 79ms)" '["long","disk",39000000]'
	equal "$(chain --select short)" 'make:10 short:20'
}

@test "an outside process is on the path only for as long as it was waited for" {
	story a.jsonl 'client: work 30ms; receive 1; work 10ms' 'outside daemon: sleep 50ms; work 20ms; send 1'
	equal "$(query a.jsonl 'SELECT name, state, dur / 1000000 FROM critical_path JOIN thread USING (utid) ORDER BY ts' | xargs)" \
		'client,Running,30 daemon,S,20 daemon,Running,20 client,Running,10'
}

wall_ms() {
	query "$1" 'SELECT wall_ns / 1000000 FROM focus'
}

@test "whatif from one CPU predicts a run on four, and a faster step" {
	script=('make: work 20ms; repeat 4; spawn cc; end; join; sleep 30ms; spawn ld; join' 'cc: work 100ms')
	story a.jsonl 'cpus 1' "${script[@]}" 'ld: work 60ms'
	story four.jsonl 'cpus 4' "${script[@]}" 'ld: work 60ms'
	equal "$(wall_ms four.jsonl)" 210
	equal "$(report '.whatif[0] | [.estimate_ns, .work_ns, .span_ns] | map(. / 1e6)' whatif a.jsonl --cpus 4)" '[210,480,210]'
	equal "$(report '.whatif[0].estimate_ns / 1e6' whatif a.jsonl --cpus 2 --speedup ld=3)" 270
	equal "$(query a.jsonl 'SELECT estimate_ns / 1000000 FROM whatif WHERE cpus = 1')" "$(wall_ms a.jsonl)"
	fails 2 WHO=FACTOR percept whatif a.jsonl --speedup ld
	fails 1 nobody percept whatif a.jsonl --speedup nobody=2
}

@test "a child that was not waited for can become the longer one" {
	story a.jsonl 'main: spawn a; spawn b; join' 'a: work 100ms' 'b: work 80ms'
	equal "$(report '.whatif[0].estimate_ns / 1e6' whatif a.jsonl --speedup a=4)" 80
}
