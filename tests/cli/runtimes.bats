#!/usr/bin/env bats
# The helper threads of languages' runtimes, beside the work. Each expected time is in the script.
load ../common
load diagnosis

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "idle namesakes and a hitch do not hide a straggler" {
	story a.jsonl 'queue tasks 100' \
		'[main] node: repeat 4; background helper; end; thread long; thread short; background server; join; work 1ms; exit_group' \
		'[helper] node: forever; receive tasks; work 1ms; end' 'server: forever; receive ask; work 50us; send answer; end' \
		'[long] node: repeat 4; work 250ms; send tasks; send ask; receive answer; end' '[short] node: work 400ms'
	equal "$(findings)" straggler,node
	holds a.jsonl 'cost_ns BETWEEN 290e6 AND 310e6 FROM finding'
}

@test "Go's monitor tells that its threads take no turns at a lock, with no stacks" {
	turns() {
		story a.jsonl "[main] shop: background monitor; thread one; thread two; send a; join; exit_group" \
			"[monitor] shop: $1; forever; sleep 10ms; work 5us; end" \
			'[one] shop: repeat 30; receive a; work 15ms; send b; end' '[two] shop: repeat 30; receive b; work 15ms; send a; end'
	}
	turns 'repeat 50; sleep 75us; work 2us; end'
	equal "$(findings)" serial,shop
	holds a.jsonl 'cost_ns BETWEEN 440e6 AND 455e6 FROM finding'
	turns 'work 1ms'
	equal "$(findings)" lock_contention,shop
}

@test "without a lock that gave one thread most of a queue's work, all share it" {
	story a.jsonl '[main] java: thread caller; thread pool; join' \
		'caller: repeat 40; lock; work 20ms; unlock; work 10us; end' '[pool] pool-1: repeat 40; lock; work 4ms; unlock; work 10us; end'
	equal "$(findings)" lock_contention,caller
	holds a.jsonl 'cost_ns BETWEEN 470e6 AND 480e6 FROM finding'
}

@test "in waits, idle helpers come after the threads that were held up" {
	story a.jsonl '[main] java: background gc; background tick; thread w; thread w; join; send stop; work 1ms; exit_group' \
		'[gc] GC Thread: receive stop' '[tick] VM Periodic: forever; sleep 20ms; work 10us; end' \
		'[w] worker-{}: repeat 20; lock; work 10ms; unlock; end'
	equal "$(report '.wakers[:2][].thread' waits a.jsonl | sort | xargs)" 'worker-0 (java) worker-1 (java)'
}

@test "only an interpreter is told of its global lock, and flock's lock is no guess" {
	for program in python3 java; do
		story a.jsonl "[main] $program: thread w; thread w; thread w; join" "[w] $program: repeat 20; lock; work 10ms; unlock; end"
		holds a.jsonl "(suggestion LIKE '%global lock%') = ('$program' = 'python3') FROM finding"
	done
	story a.jsonl 'xargs -P2: repeat 12; slots 2; spawn flock; end; join' 'flock: lock; spawn gzip; join; unlock' 'gzip: work 50ms'
	equal "$(finding suggestion)" 'Hold the lock for less time, or split it. More processes or threads will not help.'
}

@test "a stage sets the pace while its neighbour happens to fill the other CPU too" {
	story a.jsonl 'sh: spawn cat; spawn gzip; join' 'cat: repeat 100; work 3ms; send q; end' 'gzip: repeat 100; receive q; work 10ms; end'
	[[ $(finding text) =~ set\ the\ pace\ for\ 9[5-9][0-9]ms ]]
}

@test "a finding in a function with several callers names the one that matters" {
	story a.jsonl 'app: stack main > link_all@app.c:5 > burn@app.c:1; work 400ms; thread w; thread w; join' \
		'w: stack run > scan@app.c:9 > burn@app.c:1; work 500ms'
	contains "$(finding text)" 'in burn (app.c:1), mostly for link_all (app.c:5)'
	story a.jsonl 'app: stack main > link_all@app.c:5 > burn@app.c:1; work 400ms'
	[[ $(finding text) == *'in burn (app.c:1)' ]]
}

@test "the frames between Rust's main and the user's only start it" {
	story a.jsonl 'app: stack main > std::rt::lang_start > app::main@app.rs:2 > app::link@app.rs:5; work 100ms'
	equal "$(query a.jsonl 'SELECT function FROM function_summary WHERE is_start_up ORDER BY 1' | xargs)" 'main std::rt::lang_start'
}

@test "a timed wait for a lock is no sleep, however quickly the holder then hands it over" {
	# Each thread sleeps through the other's turn, asks for the lock, and has it 10 us later.
	story a.jsonl '[main] python3: thread one; thread two; join' \
		'[one] python3: work 5010us; repeat 50; send b; sleep 5ms; receive a; work 5010us; end; send b' \
		'[two] python3: repeat 50; sleep 5ms; receive b; work 5010us; send a; end; sleep 5ms; receive b'
	equal "$(query a.jsonl "SELECT group_concat(DISTINCT state) FROM path_summary WHERE dur > 6e6")" running
	holds a.jsonl "count(*) = 0 FROM finding WHERE kind = 'sleep_polling'"
}

@test "a thread that always finds a timed lock free as its timer ends still takes turns with the others" {
	# Each works for a third of 15 ms. Nobody ever wakes the third thread, which wakes the first.
	story a.jsonl '[main] python3: thread one; thread two; thread three; join' \
		'[one] python3: repeat 40; work 5ms; send b; sleep 5ms; sleep 4990us; receive a; end' \
		'[two] python3: sleep 4990us; repeat 39; receive b; work 5ms; sleep 5ms; sleep 4990us; end; receive b; work 5ms' \
		'[three] python3: repeat 40; sleep 5ms; sleep 4995us; work 5005us; send a; end'
	equal "$(query a.jsonl 'SELECT group_concat(kind) FROM finding')" lock_contention
	contains "$(percept why a.jsonl)" '3 "python3" threads took turns'
}

@test "idle time that only the replay has is no gain" {
	# The main thread keeps one CPU, and two workers share the other. Splitting the 160 us between
	# rounds would gain 3.6%. Shared fairly, each round would take 500 us longer.
	story a.jsonl '[main] java: sleep 25ms; thread one; thread two; repeat 300; work 160us; send a; send b; work 2ms; receive done; receive done; end' \
		'[one] pool: repeat 300; receive a; work 1ms; send done; end' '[two] pool: repeat 300; receive b; work 1ms; send done; end'
	holds a.jsonl 'wall_ns BETWEEN 670e6 AND 680e6 FROM focus'
	equal "$(query a.jsonl 'SELECT verdict FROM verdict')" healthy
}

@test "the work of Go's threads is needed, though their process's exit kills them" {
	local monitor='repeat 50; sleep 75us; work 2us; end; forever; sleep 10ms; work 5us; end'
	story a.jsonl '[main] compile: background monitor; background carrier; background carrier; background carrier; work 300ms; exit_group' \
		"[monitor] compile: $monitor" '[carrier] compile: forever; work 10ms; end'
	equal "$(query a.jsonl 'SELECT verdict FROM verdict')" healthy
}

@test "a main thread takes turns at a timed lock too, from the first turn" {
	# After each turn of 5 ms, the holder waits until the other has taken over.
	story a.jsonl '[main] python3: thread other; repeat 40; work 5ms; receive a; sleep 5ms; work 10us; send b; end; join' \
		'[other] python3: repeat 40; sleep 5ms; work 10us; send a; work 5ms; receive b; end'
	equal "$(findings)" lock_contention,python3
	holds a.jsonl 'cost_ns BETWEEN 190e6 AND 201e6 FROM finding'
	contains "$(finding text)" '2 "python3" threads took turns'
	contains "$(finding suggestion)" 'global lock'
	holds a.jsonl "total(dur) < 2e6 FROM path_summary WHERE state = 'timer'"
}

@test "two threads that sleep as long as they work, and never meet, have no lock" {
	story a.jsonl '[main] python3: thread other; repeat 40; work 5ms; sleep 5ms; end; join' \
		'[other] python3: repeat 40; sleep 5ms; work 5ms; end'
	holds a.jsonl "count(*) = 0 FROM finding WHERE kind = 'lock_contention'"
	equal "$(finding kind)" sleep_polling
}

@test "a parent that merges its pool's results is serial, whoever its idle workers wait for" {
	# One idle worker holds the queue's lock, and the other waits for it.
	story a.jsonl '[main] python3: spawn one; spawn two; thread manager; receive results; work 600ms; send stop; join' \
		'[manager] python3: receive done; receive done; work 100us; send results; receive stop; send end' \
		'[one] python3: repeat 10; work 30ms; send a; receive b; end; send done; receive end; send last' \
		'[two] python3: repeat 10; work 29ms; receive a; send b; end; send done; receive last'
	equal "$(findings)" serial,python3
	holds a.jsonl 'cost_ns BETWEEN 295e6 AND 305e6 FROM finding'
}

@test "a parent that waits for its helper had no share of its children's work" {
	story a.jsonl '[main] python3: spawn one; spawn one; thread manager; repeat 10; receive result; end; work 600ms; send stop; send stop; join' \
		'[manager] python3: repeat 10; receive done; receive done; work 3ms; send result; end' \
		'[one] python3: repeat 10; work 30ms; send done; end; receive stop'
	equal "$(findings)" serial,python3
}

@test "a thread that keeps waking its idle like may hold their lock" {
	story a.jsonl '[main] app: thread holder; repeat 3; thread idle; end; join' \
		'[holder] worker-0: repeat 150; work 5ms; send free; end' '[idle] worker-1: repeat 50; receive free; work 10us; end'
	equal "$(findings)" serial,worker-0
	contains "$(finding text)" 'it woke threads like it 150 times'
	contains "$(finding suggestion)" 'holds a lock'
}

@test "a stage of one thread is one thread, and path names it" {
	story a.jsonl 'queue item 8' '[main] app: thread encoder; repeat 100; work 1ms; send item; end; join' \
		'encoder: repeat 100; receive item; work 8ms; end'
	equal "$(findings)" pipeline_bottleneck,encoder
	[[ $(finding text) == '"encoder (app)"'* ]]
	equal "$(report '.threads[0] | "\(.thread) \(.dur / 1e8 | round)"' path a.jsonl)" 'encoder (app) 8'
}

@test "a short exit does not stretch the times of a serial start" {
	story a.jsonl '[main] node: work 100ms; thread worker; thread worker; join; work 6ms' 'worker: work 700ms'
	holds a.jsonl 'f.end_ts - wall_start_ts BETWEEN 99e6 AND 105e6 FROM finding f, focus'
}

@test "clients take turns at a lock that a server's threads keep for them" {
	local n script=('[main] client: spawn server; spawn c1; spawn c2; spawn c3; work 1ms; join' '[server] client: work 1ms; thread s1; thread s2; thread s3; join')
	for n in 1 2 3; do
		script+=("[c$n] client: repeat 30; send ask$n; receive go$n; work 10ms; send done$n; work 50us; end"
			"[s$n] server: repeat 30; receive ask$n; lock; work 20us; send go$n; receive done$n; work 20us; unlock; end")
	done
	story a.jsonl "${script[@]}"
	equal "$(findings)" lock_contention,client
	holds a.jsonl 'cost_ns BETWEEN 430e6 AND 455e6 FROM finding'
	contains "$(finding text)" '3 "client" processes took turns'
}

@test "threads of unlike names at one lock are not called by one name" {
	story a.jsonl '[main] app: thread writer; thread reader; join' \
		'writer: repeat 40; lock; work 12ms; unlock; work 100us; end' 'reader: repeat 40; lock; work 10ms; unlock; work 100us; end'
	contains "$(finding text)" '2 threads, "writer" among them, took turns'
}

@test "threads that are started one after another's end should be started together" {
	story a.jsonl '[main] app: repeat 12; thread task; join; end' '[task] app: work 40ms'
	contains "$(finding text)" '12 threads like "app"'
	contains "$(finding suggestion)" 'Start them all before waiting'
}

@test "the advice on a sleep tells one timeout, and a wait that holds others up" {
	story a.jsonl 'app: work 100ms; sleep 1s'
	contains "$(finding suggestion)" 'one timeout that ran out'
	story a.jsonl '[main] app: repeat 4; thread worker; end; join' 'worker: repeat 20; lock; sleep 10ms; work 20us; unlock; work 20us; end'
	equal "$(finding kind)" sleep_polling
	contains "$(finding suggestion)" 'On average, 2.9 other threads waited for their turn'
}

@test "a main thread that feeds its own workers is called that" {
	story a.jsonl 'queue item 8' '[main] node: thread worker; thread worker; repeat 100; work 8ms; send item; end; join' \
		'[worker] node: repeat 50; receive item; work 1ms; end'
	contains "$(finding text)" 'the main thread of "node" set the pace'
}

@test "a collector that takes most of the time has all its pauses counted" {
	story a.jsonl '[main] java: background vm; thread parser; join; exit_group' \
		'[vm] VM_Thread: forever; receive full; work 40ms; send go; end' \
		'parser: repeat 30; work 15ms; send full; work 20us; receive go; end'
	sed -i 's/VM_Thread/VM Thread/g' a.jsonl
	equal "$(finding kind)" pause
	contains "$(finding text)" '30 times, for 1.20s in all'
}

@test "each row of a cure's table splits the work over its own CPUs" {
	story a.jsonl 'app: work 800ms'
	equal "$(report '[.curve[] | select(.cpus <= 8) | .estimate_ns / 1e6 | round] | join(" ")' whatif a.jsonl --fix 1)" '800 400 200 100'
	equal "$(report '.whatif[0] | .span_ns < 1e6 and .lower_ns <= 400e6 and .upper_ns >= 499e6' whatif a.jsonl --fix 1)" true
}

@test "threads that each take a lock once are told of it" {
	story a.jsonl '[main] app: repeat 4; thread shard; end; join' 'shard: lock; work 200ms; unlock'
	contains "$(finding suggestion)" 'If that was for a lock'
}

@test "a thread that others wait for in a few short rounds, and that then works on beside them, makes no pause" {
	story a.jsonl \
		'java: thread pool; thread jit; sleep 3ms; repeat 4; send go; send compile; work 100us; receive done; sleep 3ms; end; send go; work 490ms; join' \
		'[pool] pool: repeat 4; receive go; work 20ms; send compiled; send done; end; receive go; work 500ms' \
		'[jit] compiler: repeat 4; receive compile; work 50us; receive compiled; end'
	holds a.jsonl "count(*) = 0 FROM finding WHERE kind = 'pause'"
}

@test "a runner written in Go is serial, and the advice names its flag" {
	story a.jsonl '[main] go build -p 1: background monitor; repeat 6; spawn compile; join; end; exit_group' \
		'[monitor] go build -p 1: repeat 50; sleep 75us; work 2us; end; forever; sleep 10ms; work 5us; end' 'compile p{}.go: work 100ms'
	equal "$(query a.jsonl 'SELECT kind FROM finding')" serial
	contains "$(finding suggestion)" 'Raise its -p from 1 to 2'
}

@test "a sleep that outlasts each child is said to be a poll" {
	story a.jsonl 'ruby poll.rb: repeat 5; spawn pigz; sleep 400ms; work 1ms; end' 'pigz: work 100ms'
	contains "$(finding suggestion)" 'If it polls for them'
}

@test "a thread that hands work to its runtime's helper is no stage of a pipeline" {
	story a.jsonl 'java: background jit; repeat 40; work 5ms; send compile; end; exit_group' \
		'[jit] ZWorker: forever; receive compile; work 300us; end'
	equal "$(query a.jsonl 'SELECT kind FROM finding')" serial
}

@test "V8's idle helpers are no stages of a pipeline, but a thread with the user's code is one" {
	feeds() {
		story a.jsonl 'node: background helper; stack main > warm; repeat 40; work 2ms; send task; end; work 2s; send task; work 1ms; exit_group' \
			"[helper] V8Worker: stack $1; forever; receive task; work 200us; end"
		query a.jsonl 'SELECT kind FROM finding'
	}
	equal "$(feeds 'libnode.so!uv_cond_wait') $(feeds 'addon.so!write_results')" 'serial pipeline_bottleneck'
}
