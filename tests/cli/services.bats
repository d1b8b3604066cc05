#!/usr/bin/env bats
# The diagnosis of what waits for work: a service, and a whole machine. They are simulated.
load ../common
load diagnosis

# serve GAP STEPS LINE...: four workers on eight CPUs, with a request every GAP on average.
serve() {
	story a.jsonl 'cpus 8' 'attach 2s' 'queue 1 9999' "requests 1 $1" 'server: repeat 4; thread worker; end; join' \
		"worker-{}: forever; receive 1; $2; end" "${@:3}"
}

culprit() {
	query a.jsonl "SELECT kind, rtrim(name, '-0123456789') FROM finding JOIN thread USING (utid) ORDER BY rank" | xargs
}

@test "an idle or lightly loaded server is healthy, and its pool has headroom" {
	for gap in 1s 5ms; do
		serve $gap 'work 1ms'
		equal "$(query a.jsonl 'SELECT subject, verdict FROM verdict')" service,healthy
	done
	holds a.jsonl "threads = 4 AND running_ns + runnable_ns + obstructed_ns + idle_ns = 8e9 AND obstructed_ns = 0
		AND running_ns = (SELECT running_ns FROM scope_summary) FROM pool WHERE name = 'worker'"
	[[ $(percept why a.jsonl) =~ worker\ +100\ +4\ .*9[0-9]\.[0-9]% ]]
	fails 1 'a service has no wall time' percept whatif a.jsonl --fix 1
}

@test "a full pool is the limit, and its largest share names the kind" {
	serve 200us 'work 1ms'
	equal "$(culprit)" saturated,worker
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'the pool of 4 ""worker"" threads'
	serve 500us 'work 100us; lock; work 1ms; unlock'
	equal "$(culprit)" lock_contention,worker
	serve 1ms 'work 100us; disk 5ms'
	equal "$(culprit)" io_bound,worker
	holds a.jsonl "sum(core_ns) = (SELECT sum(core_ns) FROM core_ledger WHERE bucket != 'used') FROM blame"
}

@test "a pool that is full for a stretch has a finding with those times" {
	serve 50ms 'work 1ms' 'requests 1 240us 1s 1500ms'
	equal "$(culprit)" saturated,worker
	holds a.jsonl 'f.start_ts - origin_ts BETWEEN 1e9 AND 1.1e9 AND f.end_ts - origin_ts BETWEEN 1.4e9 AND 1.6e9 FROM finding f, focus'
}

@test "on a whole machine, one starved thread among busy ones is found" {
	story a.jsonl 'cpus 4' 'machine 2s' 'audio: pin 0; forever; work 200us; sleep 1ms; end' \
		'outside hog: pin 0; work 1h' 'outside b: pin 1; work 1h' 'outside c: pin 2; work 1h'
	equal "$(query a.jsonl 'SELECT subject FROM verdict') $(findings)" 'machine starved,hog'
	contains "$(query a.jsonl 'SELECT text FROM finding')" '""audio"" waited for CPUs'
}

@test "a thread that is taken off a CPU which then idles is throttled, though no counter says so" {
	printf '%s\n' '{"ts":1,"type":"switch","next_tid":1,"next_name":"app"}' \
		'{"ts":"+20ms","type":"switch","prev_state":"R+","next_tid":0}' '{"ts":"+80ms","type":"switch","next_tid":1}' >a.jsonl
	equal "$(findings 2>/dev/null)" throttled,app
}

@test "one thread that gets all of its pool's work is a straggler" {
	story a.jsonl 'cpus 8' 'attach 2s' 'queue 1 9999' 'requests 1 1ms' 'requests 2 100ms' \
		'server: thread hot; repeat 3; thread cold; end; join' '[hot] worker-{}: forever; receive 1; work 2ms; end' \
		'[cold] worker-{}: forever; receive 2; work 2ms; end'
	equal "$(culprit)" straggler,worker
}

@test "processes that starve each other on a full machine are one finding" {
	story a.jsonl 'machine 2s' 'ant: work 1h' 'outside bee: work 1h' 'outside cat: work 1h' 'outside dog: work 1h' \
		'outside elk: work 1h' 'outside fox: work 1h'
	equal "$(query a.jsonl 'SELECT kind FROM finding')" oversubscribed
}

@test "a pool whose requests wait for a device is held back, and a lone reader of one is idle" {
	story a.jsonl 'cpus 16' 'attach 2s' 'queue q 999' 'requests q 2ms' 'srv: repeat 4; thread worker; end; join' \
		'worker: forever; receive q; work 500us; device nvidia 9ms~50%; end'
	equal "$(query a.jsonl 'SELECT kind FROM finding')" device_wait
	story a.jsonl 'attach 2s' 'camera: forever; device uvcvideo 30ms; work 2ms; end'
	equal "$(query a.jsonl 'SELECT verdict FROM verdict')" healthy
}

@test "a full pool that its affinity keeps off idle CPUs is told so" {
	serve 200us 'work 1ms' 'taskset 0'
	equal "$(culprit)" saturated,worker
	contains "$(finding suggestion)" 'Its affinity keeps it off CPUs that were idle'
}

@test "a lock's finding tells of the waits for the disk that may be its holder's" {
	serve 500us 'work 100us; lock; work 200us; disk 800us; unlock'
	equal "$(culprit)" lock_contention,worker
	contains "$(finding text)" 'They also waited for the disk, for 1.60s'
	serve 500us 'work 100us; lock; work 1ms; unlock'
	[[ $(finding text) != *disk* ]]
}

@test "one full shard is a straggler beside many that each have a little work" {
	story a.jsonl 'cpus 8' 'attach 2s' 'queue 1 9999' 'queue 2 9999' 'requests 1 800us' 'requests 2 3ms' \
		'server: thread hot; repeat 5; thread cool; end; join' \
		'[hot] shard-9: forever; receive 1; work 1ms; end' '[cool] shard-{}: forever; receive 2; work 1ms; end'
	equal "$(query a.jsonl 'SELECT kind, name FROM finding JOIN thread USING (utid)')" straggler,shard-9
}

@test "a stall's heading has its exact start, and its next step fits its cause" {
	stall() {
		story a.jsonl 'attach 3s' \
			"server: stack main > serve; repeat 700; receive 1; work 50us; send 2; end; receive 1; $1; stack main > serve; forever; send 2; receive 1; work 50us; end" \
			'outside client: forever; send 1; receive 2; sleep 2ms; end'
	}
	stall 'stack main > [jit]![jit]; work 350ms'
	equal "$(query a.jsonl 'SELECT start_ts = (SELECT ts FROM stall) FROM finding')" 1
	contains "$(finding evidence)" 'percept code FILE'
	contains "$(finding suggestion)" 'node --perf-basic-prof'
	stall 'stack main > save; disk 350ms'
	contains "$(finding evidence)" 'percept waits FILE'
}

@test "a healthy stretch of a service has no name" {
	story a.jsonl 'attach 2s' 'queue 1 9999' 'requests 1 2ms' \
		'server: repeat 500; receive 1; work 50us; end; receive 1; disk 40ms; forever; receive 1; work 50us; end'
	equal "$(query a.jsonl 'SELECT count(*), count(kind), count(label) FROM phase')" 1,0,0
}

@test "a finding for the disk says how much of its time is not in the waits" {
	story a.jsonl 'attach 2s' 'queue 1 9999' 'requests 1 1ms' \
		'server: forever; receive 1; repeat 10; work 50us; disk 150us; end; end'
	contains "$(finding text)" 'which took 500ms beside the 1.50s of waits'
}

@test "a straggler that never waited for a request may be background work" {
	story a.jsonl 'attach 2s' 'requests 1 2ms' '[main] node: thread busy; repeat 3; thread helper; end; forever; receive 1; work 50us; end' \
		'[busy] helper-9: forever; work 10ms; end' '[helper] helper-{}: forever; receive 1; work 50us; end'
	equal "$(query a.jsonl 'SELECT kind FROM finding')" straggler
	contains "$(finding suggestion)" 'if this is background work, leave it'
}

@test "the time for which a server is stopped is no headroom" {
	story a.jsonl 'attach 2s' 'requests q 10ms' 'server: repeat 60; receive q; work 1ms; end; disk 500ms; forever; receive q; work 1ms; end'
	sed -i 's/"prev_state":"D"/"prev_state":"T"/' a.jsonl
	equal "$(query a.jsonl 'SELECT obstruction, obstructed_ns / 1000000 FROM pool')" pause,500
}
