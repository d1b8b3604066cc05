#!/usr/bin/env bats
# What real builds and scripts do, as simulated stories: their jobs' names, their locks and daemons,
# and advice that fits the evidence.
load ../common
load diagnosis

finding() {
	report ".findings[0].$1" why a.jsonl
}

# Two compiles side by side, and then a link that takes long in lto1.
lto_build() {
	story a.jsonl 'make -j2: spawn big; spawn small; join; spawn link; join' \
		'[big] gcc -O2 -c src/big.c -o big.o: spawn cc_big; join; spawn as; join' '[cc_big] cc1 -o /tmp/ccA.s: work 100ms' \
		'[small] gcc -O2 -c src/small.c -o small.o: spawn cc_small; join; spawn as; join' '[cc_small] cc1 -o /tmp/ccB.s: work 90ms' \
		'[as] as /tmp/cc.s: work 10ms' '[link] gcc -flto -o app big.o small.o: spawn lto; join' '[lto] lto1 @/tmp/ccX.args: work 300ms'
}

@test "a driver and its children are one job, named by what it reads or makes" {
	lto_build
	contains "$(finding text)" '"gcc -o app" (in lto1) ran alone'
	equal "$(query a.jsonl 'SELECT label, running_ns / 1000000, path_ns / 1000000, slack_ns / 1000000 FROM job ORDER BY upid' | paste -sd ';')" \
		'make -j2,0,0,0;gcc src/big.c,110,110,0;gcc src/small.c,100,0,10;gcc -o app,300,300,0'
	equal "$(query a.jsonl 'SELECT label FROM phase WHERE rank')" 'gcc -o app'
}

@test "path lists jobs, keeps the longest when cut, and gives the slack of the others" {
	lto_build
	said=$(percept path a.jsonl)
	[[ $said =~ 0\ +110ms\ +[0-9]+\ +gcc\ src/big.c.*110ms\ +300ms\ +[0-9]+\ +gcc\ -o\ app ]]
	[[ $said =~ gcc\ src/small.c\ +100ms\ +10.0ms ]]
	contains "$said" 'WAITING FOR'
	equal "$(report '.chain[].job' path a.jsonl -n 1)" 'gcc -o app'
}

@test "in waits, a parent that waits for its children comes after those that are held up" {
	story a.jsonl 'sh: spawn slow; spawn reader; join' 'slow: repeat 20; work 10ms; send 1; end' 'reader: repeat 20; receive 1; work 1ms; end'
	equal "$(report '.wakers[].thread' waits a.jsonl | xargs)" 'reader sh'
}

@test "jobs that take turns under flock are contention on flock, and no job limit" {
	story a.jsonl 'xargs -P2: repeat 8; slots 2; spawn flock; end; join' 'flock lk cmd: work 100us; lock; spawn cmd; join; unlock' 'cmd: work 50ms'
	equal "$(findings)" lock_contention,flock
	holds a.jsonl 'cost_ns BETWEEN 195e6 AND 201e6 FROM finding'
}

@test "the advice on job slots never names a flag that the command already has" {
	jobs=('repeat 16; slots 2; spawn cc; end; join' 'cc: work 50ms~20%')
	story a.jsonl 'cpus 8' "make -sj2: ${jobs[0]}" "${jobs[1]}"
	equal "$(finding suggestion)" 'Raise its -j2 to -j8.'
	contains "$(percept whatif a.jsonl --cpus 16 2>&1)" 'add --jobs 16'
	story a.jsonl 'cpus 8' 'xargs -n1 cc: repeat 8; spawn cc; join; end' "${jobs[1]}"
	equal "$(finding suggestion)" 'Run it with -P8.'
	story a.jsonl 'cpus 8' 'make -j8: repeat 8; spawn cc; join; end' "${jobs[1]}"
	contains "$(finding suggestion)" 'make had free job slots'
}

@test "a sub-make that has lost the jobserver is the limit" {
	story a.jsonl 'cpus 8' 'make -j8: spawn sub; join' '[sub] make -C lib: repeat 8; spawn cc; join; end' 'cc: work 50ms'
	equal "$(finding kind) $(finding culprit)" 'job_limit make -C lib'
	# shellcheck disable=SC2016 # it is make's variable
	contains "$(finding suggestion)" '$(MAKE)'
}

@test "a long job that started last should start first, and the gain is that of doing so" {
	jobs=('[short] cc short.c: work 50ms~10%' '[long] cc long.c: work 400ms')
	story real.jsonl 'make -j2: spawn long; repeat 8; slots 2; spawn short; end; join' "${jobs[@]}"
	story a.jsonl 'make -j2: repeat 8; slots 2; spawn short; end; slots 2; spawn long; join' "${jobs[@]}"
	[[ $(finding suggestion) =~ Start\ \"cc\ long.c\"\ first.*gains\ ([0-9]+)ms ]]
	error=$((BASH_REMATCH[1] - ($(wall_ms a.jsonl) - $(wall_ms real.jsonl))))
	((error > -10 && error < 10))
}

@test "a daemon's work is named, and --speedup reaches it" {
	story a.jsonl 'client: repeat 4; send 1; receive 2; end' \
		'outside sccache: forever; receive 1; spawn compile; join; send 2; end' '[compile] rustc --crate-name serde lib.rs: work 100ms'
	equal "$(finding kind) $(finding cost_ns)" 'external_wait 400000000'
	contains "$(finding text)" '"rustc serde"'
	equal "$(report '.whatif[0] | [.baseline_ns, .estimate_ns] | map(. / 1e6)' whatif a.jsonl --speedup rustc=4)" '[400,100]'
}

@test "the advice on the disk tells reads from writes" {
	story whole.jsonl 'tar: repeat 20; work 100us; disk 5ms; end'
	for request in RA:reads WS:writes; do
		jq -c --arg rwbs "${request%:*}" '., (select(.type == "irq_enter") | {ts, cpu, context, type: "block_complete", operation: $rwbs})
			| del(.seq)' whole.jsonl >a.jsonl
		contains "$(finding suggestion)" "It waited for ${request#*:}."
		rm a.jsonl.db
	done
}

@test "failed probes of a script that succeeded are routine, but a crash is not" {
	story a.jsonl 'configure: repeat 5; spawn probe; join; end' 'probe: work 1ms; exit 1'
	contains "$(percept report a.jsonl)" 'none that mattered: the command succeeded, though 5 processes'
	story a.jsonl 'configure: spawn probe; join' 'probe: work 1ms; exit -11'
	contains "$(percept report a.jsonl)" 'probe (killed by SIGSEGV)'
}

@test "a large change within the noise is too noisy to tell, and not the same" {
	for ms in 100 200 150 300; do story "$ms.jsonl" "job: work ${ms}ms"; done
	contains "$(percept diff 100.jsonl,200.jsonl 150.jsonl,300.jsonl)" 'Too noisy to tell'
	equal "$(report '.summary[0].verdict' diff 100.jsonl,200.jsonl 150.jsonl,300.jsonl)" 'too noisy'
}
