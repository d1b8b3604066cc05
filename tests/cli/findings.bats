#!/usr/bin/env bats
# Each kind of finding in a job, on simulated machines: with two CPUs, unless a story says otherwise.
# The costs are worked out on paper. `make score` tries many more, against the simulator's own cures.
load ../common
load diagnosis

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
	contains "$(percept report a.jsonl)" '1 SERIAL   150ms to gain, at 100ms-400ms
           "ld big.o" ran alone for 300ms (75% of wall time)'
	contains "$(percept why a.jsonl)" 'percept processes a.jsonl --from 100ms --to 400ms'
}

@test "serial: many jobs, one at a time; and too few for a large machine" {
	story a.jsonl 'sh: repeat 20; spawn cc; join; end' 'cc: work 20ms'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'one at a time, and left CPUs idle for 400ms'
	contains "$(query a.jsonl 'SELECT text FROM finding')" '(pid 101)'
	story a.jsonl 'cpus 16' 'make: spawn cc; spawn cc; spawn cc; join' 'cc: work 100ms'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'only 3 processes like'
}

@test "starved, by whom" {
	story a.jsonl 'make: spawn cc; spawn cc; join' 'cc: work 200ms' 'outside backup: work 9s' 'outside cron: repeat 999; work 1ms; sleep 50ms; end'
	equal "$(findings)" starved,backup
}

@test "oversubscribed, only where the crowd delays the path" {
	story a.jsonl 'pool: repeat 12; thread worker; end; join' 'worker: work 50ms'
	equal "$(findings)" none
	story a.jsonl 'app: repeat 7; background indexer; end; work 100ms; exit_group' 'indexer: work 1h'
	equal "$(findings)" oversubscribed,app
	holds a.jsonl 'cost_ns BETWEEN 280e6 AND 300e6 FROM finding'
}

@test "job_limit names the parent, and absorbs the last wave" {
	story a.jsonl 'cpus 16' 'make -j4: repeat 16; slots 4; spawn cc; end; join' 'cc: work 100ms'
	equal "$(findings) $(costs)" 'job_limit,make job_limit,300,0,400'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'only 4 jobs at once'
}

@test "device_wait names the interrupt, though a bystander is busy" {
	story a.jsonl 'cpus 4' 'train: background logger; repeat 20; work 500us; device nvidia 9500us; end; exit_group' 'logger: work 1h'
	equal "$(findings) $(ledger)" 'device_wait,train used,210 serial,20 device,570'
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'nvidia'
	holds a.jsonl 'cost_ns = 190e6 FROM finding'
}

@test "each phase has its own finding, times and label, and the blame tiles the unused CPUs" {
	story a.jsonl 'cpus 4' 'sh: repeat 4; spawn cc; end; join; spawn ld; join; spawn sleep; join; repeat 4; spawn test; end; join' \
		'cc: work 300ms' 'ld app: work 400ms' 'sleep: sleep 100ms' 'test: work 200ms'
	equal "$(costs)" 'serial,300,300,700 sleep_polling,100,700,800'
	equal "$(query a.jsonl 'SELECT (p.end_ts - origin_ts) / 1000000, running, rank, label FROM phase p, focus ORDER BY 1' | xargs)" \
		'300,4.0,,cc 700,1.0,1,ld app 800,0.0,2,sleep 1000,4.0,,test'
	equal "$(query a.jsonl 'SELECT kind, rank, sum(core_ns) / 1000000 FROM blame GROUP BY 1, 2' | xargs)" 'serial,1,1200 sleep_polling,2,400'
	[[ $(percept report a.jsonl) =~ phase\ +▏cc\ +▏1\ ld\ app\ +▏2\ sle.*▏test ]]
	[[ $(percept why a.jsonl) =~ phase\ +▏cc ]]
}

@test "a chain that is nearly as long leaves little to gain" {
	story a.jsonl 'cpus 4' 'sh: spawn fetch; spawn cc; spawn cc; spawn cc; spawn cc; join' 'fetch: net 400ms' 'cc: work 300ms'
	equal "$(costs)" 'external_wait,100,0,400'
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
	story a.jsonl 'pool: thread worker-1; thread worker-2; join' 'worker-1: work 100ms' 'worker-2: work 400ms'
	equal "$(findings) $(costs)" 'straggler,worker-2 straggler,150,100,400'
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

@test "healthy and cannot tell are never mixed up" {
	story whole.jsonl 'make: spawn cc; spawn cc; join' 'cc: repeat 50; work 2ms; sleep 1us; end'
	equal "$(query whole.jsonl 'SELECT subject, verdict, at_stake_ns, remedy FROM verdict')" job,healthy,0,
	jq -c 'if .type == "switch" and .seq > 100 and .seq < 400 then {type: "lost", ts, cpu, count: 1}
		elif .seq > 100 and .seq < 400 then empty else . end' whole.jsonl >a.jsonl
	equal "$(query a.jsonl 'SELECT verdict, at_stake_ns FROM verdict' 2>/dev/null)" cannot_tell,
	for verb in why report; do
		said=$(percept $verb a.jsonl 2>/dev/null)
		[[ $said == *'Cannot tell: events were lost'* && $said == *--buffer-size* && $said != *'No findings'* ]]
	done
	run -0 percept check whole.jsonl --fail-if finding:serial --fail-if 'at_stake>10%'
	run -4 percept check a.jsonl --fail-if finding:serial
	run -4 percept check a.jsonl --fail-if 'at_stake>10%'
}

@test "gates on the diagnosis" {
	story a.jsonl 'make: spawn cc; spawn cc; join; spawn ld; join' 'cc: work 100ms' 'ld: work 300ms'
	run -3 percept check a.jsonl --fail-if finding:serial
	run -0 percept check a.jsonl --fail-if finding:io_bound --fail-if 'at_stake>40%' --fail-if 'at_stake>151ms'
	run -3 percept check a.jsonl --fail-if 'at_stake>10%'
	contains "$output" 37.5%
	run -3 percept check a.jsonl --fail-if 'at_stake>149ms'
	fails 2 lock_contention percept check a.jsonl --fail-if finding:lock
}

@test "a long recording, which two threads diagnose, gets the same answer as on one CPU" {
	story a.jsonl 'cpus 8' 'app: repeat 4; thread w; end; join; work 100ms' 'w: repeat 10000; lock; work 20us~50%; unlock; work 5us; end'
	cp a.jsonl b.jsonl
	equal "$(findings | sed 's/,[a-z]*//g')" 'lock_contention serial'
	equal "$(report .findings why a.jsonl)" "$(taskset -c "$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')" percept why b.jsonl --format json | jq -c .tables.findings)"
}

@test "threads on one CPU of many are pinned, which splitting their work would not cure" {
	story a.jsonl 'cpus 4' 'pool: pin 0; thread w; thread w; thread w; join' 'w: work 100ms'
	equal "$(query a.jsonl 'SELECT kind, cost_ns / 1000000 FROM finding WHERE rank = 1')" pinned,200
}

@test "a gate on at_stake needs a unit" {
	story a.jsonl 'app: work 100ms'
	fails 2 at_stake percept check a.jsonl --fail-if 'at_stake>10'
}

@test "a thread that is killed at the instant of its last wake-up is still on the path before that" {
	story a.jsonl 'cpus 8' '[main] app: background logger; repeat 8; thread w; end; join; exit_group' \
		'logger: forever; receive lines; disk 2ms; end' '[w] app: repeat 50; work 5ms; send lines; end'
	equal "$(findings)" io_bound,logger
}

@test "many short rounds with a finding are one phase" {
	story a.jsonl 'cpus 64' 'sim: repeat 62; thread w; end; thread z; repeat 40; work 5ms; barrier a 64; work 10ms~3%; barrier b 64; end; join' \
		'[w] sim: repeat 40; barrier a 64; work 10ms~3%; barrier b 64; end' '[z] sim: repeat 40; barrier a 64; work 22ms~3%; barrier b 64; end'
	equal "$(query a.jsonl 'SELECT kind FROM phase')" straggler
}

@test "split work gets no more CPUs than the quota pays for" {
	story a.jsonl 'cpus 8' 'quota 200ms 100ms' 'make: sleep 2s; spawn ld; join' 'ld: work 2s'
	holds a.jsonl "cost_ns BETWEEN 950e6 AND 1100e6 FROM finding WHERE kind = 'serial'"
}

@test "a stage is one finding from its first item to its last, and whatif takes the name that it has there" {
	story a.jsonl 'cpus 8' 'queue in 8' 'queue out 100' 'app: thread reader; thread xform; thread xform; thread writer; join' \
		'reader: repeat 40; work 2ms; send in; end' 'xform-{}: share s 40; receive in; work 50ms~30%; send out; end' \
		'writer: repeat 40; receive out; work 2ms; end'
	equal "$(query a.jsonl 'SELECT group_concat(kind) FROM finding')" pipeline_bottleneck
	contains "$(query a.jsonl 'SELECT suggestion FROM finding')" 'more than its 2 threads'
	equal "$(report '.whatif[0].estimate_ns' whatif a.jsonl --speedup xform=2)" "$(report '.whatif[0].estimate_ns' whatif a.jsonl --speedup 'xform-*=2')"
}

@test "readers that a writer lets go at once wait at a lock, if their stacks say so" {
	local wait='stack lookup > libc.so.6!pthread_rwlock_rdlock; barrier b 4'
	local read="stack lookup; work 2ms; $wait" write="stack rebuild; work 30ms; $wait"
	story a.jsonl 'cpus 4' 'app: thread 1; thread 2; thread 3; thread 4; join' \
		"[1] worker: repeat 8; $write; $read; $read; $read; end" "[2] worker: repeat 8; $read; $write; $read; $read; end" \
		"[3] worker: repeat 8; $read; $read; $write; $read; end" "[4] worker: repeat 8; $read; $read; $read; $write; end"
	equal "$(query a.jsonl 'SELECT kind, function FROM finding WHERE rank = 1')" lock_contention,lookup
}

@test "threads that take turns two at a time are told of a semaphore" {
	story a.jsonl 'cpus 8' 'queue permits 2' 'app: send permits; send permits; repeat 8; thread w; end; join' \
		'worker: repeat 20; receive permits; work 10ms~20%; send permits; work 100us; end'
	contains "$(query a.jsonl "SELECT suggestion FROM finding WHERE kind = 'lock_contention'")" 'semaphore'
}

@test "a stage of several threads is told to raise its flag, and is not said to have one thread" {
	story a.jsonl 'cpus 8' 'sh: spawn tar; spawn pigz; join' 'tar c: repeat 60; work 2ms; send in; end' \
		'pigz -p2: thread w; thread w; join' '[w] pigz: share s 60; receive in; work 30ms~20%; end'
	equal "$(query a.jsonl 'SELECT kind, suggestion FROM finding')" 'pipeline_bottleneck,Raise its -p from 2 to 8.'
}

@test "a main thread that empties the queue of its workers' results is one finding" {
	story a.jsonl 'cpus 8' 'queue q 8' 'app: repeat 4; thread w; end; repeat 80; receive q; work 20ms; end; join' \
		'[w] scan: repeat 20; work 10ms; send q; end'
	equal "$(query a.jsonl 'SELECT group_concat(kind) FROM finding')" pipeline_bottleneck
}

@test "waits does not take a pool's most starved thread for an idle helper" {
	story a.jsonl 'cpus 4' 'app: thread 1; thread 2; thread 3; join' '[1] pool-1: lock; work 900ms; unlock' \
		'[2] pool-2: work 1ms; lock; work 5ms; unlock' '[3] pool-3: work 100ms; sleep 30ms'
	contains "$(report '.wakers[0].thread' waits a.jsonl)" pool-2
}

@test "a serial part's cure leaves alone the straggler of the rounds between" {
	story a.jsonl 'cpus 4' 'scheduler per-cpu' 'app: thread x; thread y; thread x; repeat 100; work 13ms; barrier b 4; work 5ms~2%; barrier b 4; end; join' \
		'[x] solver: repeat 100; barrier b 4; work 5ms~2%; barrier b 4; end' '[y] solver: repeat 100; barrier b 4; work 11ms~2%; barrier b 4; end'
	equal "$(query a.jsonl 'SELECT kind FROM finding ORDER BY rank' | xargs)" 'serial straggler'
}

@test "a writer that has its pool's name, and waits for its results, is at no lock" {
	story a.jsonl 'cpus 8' 'queue out 100' 'pigz -p3: repeat 3; background w; end; repeat 3; thread x; join; end; exit_group' \
		'[w] pigz: repeat 8; work 80ms~20%; send out; end; receive never' '[x] pigz: repeat 8; receive out; work 20us; end'
	equal "$(query a.jsonl 'SELECT kind, suggestion FROM finding')" 'serial,Raise its -p from 3 to 8.'
}
