#!/usr/bin/env bats
# What real builds and scripts do, as simulated stories: their jobs' names, their locks,
# and advice that fits the evidence.
load ../common
load diagnosis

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

@test "libtool is a driver, though a shell runs it" {
	story a.jsonl 'make -j2: spawn link; join' '[link] bash ../libtool --mode=link gcc -o liba.la a.lo: repeat 10; spawn sed; join; spawn nm; join; end' \
		'sed: work 8ms' 'nm: work 5ms'
	equal "$(query a.jsonl 'SELECT label, running_ns / 1000000 FROM job WHERE path_ns')" 'libtool -o liba.la,130'
	contains "$(finding text)" '"libtool -o liba.la" ran alone for 130ms'
}

@test "a job of many short processes is one row of the path" {
	story a.jsonl 'make: spawn tool; join; spawn ld; join' '[tool] bash libtool --mode=compile cc a.c: repeat 100; spawn sed; join; end' 'sed: work 1ms' 'ld: work 400ms'
	[[ $(percept path a.jsonl) =~ 0\ +100ms\ +[0-9]+\ +libtool\ a.c\ +100ms ]]
}

@test "a long recipe is named after its make" {
	story a.jsonl 'make all: spawn sh; join' "[sh] sh -c for_each_$(printf 'folder_%.0s' {1..12})do: repeat 4; spawn a; join; spawn b; join; end" \
		'a: work 50ms' 'b: work 50ms'
	contains "$(finding text)" 'a shell command of "make all" ran 8 jobs one at a time'
}

@test "a sub-make of a build with -j1 is told to raise that" {
	story a.jsonl 'make -j1: spawn sub; join' '[sub] make -C lib: repeat 8; spawn cc; join; end' 'cc: work 50ms'
	contains "$(finding suggestion)" "Raise the build's -j1 to -j2"
}

@test "jobs with one command line are named by the ancestors that tell them apart" {
	story a.jsonl 'make: spawn a; join; spawn b; join; spawn c; join' '[z] gzip -6: work 100ms' \
		'[a] sh -c gzip -6 <a.css >a.gz: spawn z; join' '[b] sh -c gzip -6 <b.css >b.gz: spawn z; join' \
		'[c] sh -c tar c . | xz: spawn xz; join' 'xz: work 100ms'
	equal "$(query a.jsonl 'SELECT label FROM job WHERE path_ns ORDER BY upid' | paste -sd ';')" 'gzip -6 for a.gz;gzip -6 for b.gz;xz'
}

@test "a faster child is seen at its parent's next poll" {
	story a.jsonl 'python3 run.py: repeat 4; spawn gzip; sleep 10ms; sleep 20ms; poll 50ms; end' 'gzip: work 84ms'
	# The parent looks at 10, 30, 80 and 130 ms.
	for speedup in 1:520 2:320 4:120 10:40; do
		equal "$(report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl --speedup "gzip=${speedup%:*}")" "${speedup#*:}"
	done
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

@test "a script that takes its lock through flock 9 holds it while its own children work" {
	script=('xargs -P2: repeat 8; slots 2; spawn sh; end; join' 'flock 9: work 300us; lock; work 100us' 'gzip: work 50ms')
	story real.jsonl "${script[@]}" 'sh pub.sh: work 1ms; spawn gzip; join; spawn flock; join; unlock'
	story a.jsonl "${script[@]}" 'sh pub.sh: work 1ms; spawn flock; join; spawn gzip; join; unlock'
	equal "$(findings)" lock_contention,sh
	contains "$(finding text)" '8 "sh" processes took turns at a lock that they took with flock'
	holds a.jsonl "abs(cost_ns / 1e6 - ($(wall_ms a.jsonl) - $(wall_ms real.jsonl))) < 5 FROM finding"
}

@test "a helper that reads a like script's output waits for no lock" {
	story a.jsonl 'make: repeat 6; spawn writer; spawn reader; join; end' '[writer] sh step.sh: work 50ms; send 1' \
		'[reader] sh step.sh: spawn cat; join; work 20ms' 'cat: receive 1; work 100us'
	holds a.jsonl "count(*) > 0 AND NOT max(kind = 'lock_contention') FROM finding"
}

@test "a lock around a program comes before the turns of that program's own threads" {
	story a.jsonl 'xargs -P2: repeat 8; slots 2; spawn flock; end; join' 'flock lk cmd: work 100us; lock; spawn cmd; join; unlock' \
		'[cmd] cmd: thread worker; thread worker; join' '[worker] cmd: repeat 10; lock own; work 3ms; unlock own; end'
	equal "$(finding kind) $(finding culprit)" 'lock_contention flock lk cmd'
}

@test "steps before and after a parallel phase are not told to use -j" {
	story a.jsonl 'cmake --build . -j2: repeat 4; spawn check; join; end; spawn cc; spawn cc; join; repeat 4; spawn check; join; end' \
		'[check] cmake -E step{}: work 20ms' 'cc: work 500ms'
	contains "$(finding text)" 'ran 8 steps alone, before and after a parallel phase'
	contains "$(finding suggestion)" 'Split those steps'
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

@test "cc and cc1 are unlike programs, so that one waits for the other at no lock" {
	story a.jsonl 'make: repeat 20; slots 1; spawn driver; end; join' '[driver] cc -c a.c: work 1ms; spawn cc1; join' 'cc1: work 49ms'
	equal "$(findings)" job_limit,make
	holds a.jsonl 'cost_ns BETWEEN 490e6 AND 500e6 FROM finding'
}

@test "a shell that waits for its subshells takes no turns with them" {
	story a.jsonl 'xargs -P1: repeat 20; slots 1; spawn outer; end; join' '[outer] sh: work 1ms; spawn inner; join' '[inner] sh: work 49ms'
	equal "$(findings)" job_limit,xargs
}

@test "a runner that gives each job a thread has slots, and its helper thread takes none" {
	story a.jsonl 'cargo build -j1: background helper; repeat 8; slots 1; thread job; end; join; exit_group' \
		'[helper] cargo build -j1: sleep 1h' '[job] cargo build -j1: spawn rustc; join' 'rustc --crate-name part{}: work 100ms'
	equal "$(findings)" job_limit,cargo
	holds a.jsonl 'cost_ns = 400e6 FROM finding'
}

@test "a crate waits for those that it names" {
	story a.jsonl 'cargo build -j1: slots 1; thread one; slots 1; thread two; repeat 4; slots 1; thread more; end; join' \
		'[one] cargo: spawn base; join' '[two] cargo: spawn top; join' '[more] cargo: spawn leaf; join' \
		'[base] rustc --crate-name base: work 100ms' '[top] rustc --crate-name top --extern base=libbase-1f.rmeta: work 100ms' \
		'[leaf] rustc --crate-name leaf{} --extern top=libtop-2e.rmeta: work 100ms'
	equal "$(report '.whatif[0].estimate_ns' whatif a.jsonl --cpus 4 --jobs 4)" 300000000
}

@test "a runner keeps its stated limit though helpers once ran side by side" {
	story a.jsonl 'perl /usr/bin/parallel -j1: spawn tput; spawn tput; join; repeat 8; slots 1; spawn gzip; end; join' \
		'tput: work 1ms' 'gzip: work 100ms'
	equal "$(findings)" job_limit,perl
	contains "$(finding suggestion)" 'Raise its -j1 to -j2'
}

@test "what a job prints does not hold up the runner that waits for a slot" {
	story a.jsonl 'cpus 4' 'queue out 100' 'ninja -j1: repeat 8; spawn cc; receive out; slots 1; end; join' 'cc: work 90ms; send out; work 10ms'
	equal "$(findings)" job_limit,ninja
	holds a.jsonl 'cost_ns BETWEEN 500e6 AND 600e6 FROM finding'
}

@test "the unlike tools of a script's loop are one finding, which names the script" {
	story a.jsonl 'sh probe.sh: repeat 10; spawn awk; join; spawn sort; join; end' 'awk: work 60ms' 'sort: work 40ms'
	equal "$(findings)" serial,sh
	contains "$(finding text)" '"sh probe.sh" ran 20 jobs one at a time, and left CPUs idle for 1.00s (100% of wall time); awk took the most'
	holds a.jsonl 'cost_ns = 500e6 FROM finding'
}

@test "serial steps that do not take turns stay apart" {
	story a.jsonl 'sh: spawn ld; join; spawn gen; join; spawn ld; join' 'ld: work 200ms' 'gen: work 300ms'
	equal "$(findings)" 'serial,ld serial,gen'
}

@test "one slow retry does not hide that a parent polls for its child" {
	story a.jsonl 'python3 run.py: spawn gzip; repeat 4; sleep 50ms; work 20us; end; work 6ms; poll 50ms' 'gzip: work 280ms'
	equal "$(query a.jsonl "SELECT path_ns / 1000000 FROM job WHERE label = 'gzip'")" 280
}

@test "of two threads that share a loop, the slower is a straggler and no stage" {
	story a.jsonl '[main] app: thread worker; repeat 20; work 20ms; barrier b 2; end; join' '[worker] app: repeat 20; work 100ms; barrier b 2; end'
	equal "$(findings)" straggler,app
	holds a.jsonl 'cost_ns BETWEEN 780e6 AND 800e6 FROM finding'
}

@test "threads that wait for an idle dispatcher hold no lock" {
	story a.jsonl '[main] zstd: thread reader; thread worker; repeat 40; send in; work 200us; send job; receive done; end; join' \
		'[reader] zstd: repeat 40; receive in; work 100us; end' '[worker] zstd: repeat 40; receive job; work 25ms; send done; end'
	equal "$(findings)" serial,zstd
}

@test "the summary names the job of each program's longest process" {
	lto_build
	[[ $(percept report a.jsonl) =~ lto1\ +1\ [^$'\n']*300ms\ +gcc\ -o\ app ]]
}

@test "small serial steps beside a long one add nothing to its time" {
	story a.jsonl 'make: work 12ms; spawn cc; spawn as; join; spawn ld; join' 'cc: work 72ms' 'as: work 60ms' 'ld: work 300ms'
	equal "$(costs)" serial,150,84,384
	contains "$(finding text)" 'ran alone for 300ms'
}

@test "makes that wait for their sub-makes take no turns, though the last one is busy starting jobs" {
	story a.jsonl '[top] make: repeat 6; spawn brief; join; end; spawn mid; join' '[brief] make depend: work 1ms' '[mid] make all: spawn low; join' \
		'[low] make build: repeat 20; slots 1; spawn cc; work 10us; send go; end; join' 'cc: receive go; work 50ms'
	equal "$(findings)" job_limit,make
	contains "$(finding text)" '"make build" ran one job at a time'
	contains "$(finding suggestion)" '-j2 at its top'
}

@test "the partitions of an LTO link are one job, with advice of their own" {
	story a.jsonl 'gcc -flto -o app: repeat 6; spawn lto1; join; end' 'lto1-ltrans @/tmp/ccX: work 100ms'
	equal "$(finding job)" 'gcc -o app'
	contains "$(finding text)" '"gcc -o app" ran alone for 600ms'
	contains "$(finding suggestion)" -flto=2
}

@test "a sub-make's serial jobs are not told to use the -j that its parent has" {
	story a.jsonl 'make -j2: spawn sub; join' '[sub] make all: spawn ar; join; spawn ranlib; join' 'ar: work 100ms' 'ranlib: work 100ms'
	contains "$(finding suggestion)" 'had free job slots'
}

@test "many short steps are named after the program with most of their time" {
	story a.jsonl 'find: repeat 400; work 200us; spawn sum; join; end' 'sum: work 1ms'
	contains "$(percept path a.jsonl)" 'mostly like sum'
	story a.jsonl 'sh: repeat 400; work 300us; spawn stat; join; spawn sum; join; spawn cut; join; end' 'stat: work 1ms' 'sum: work 1100us' 'cut: work 1ms'
	contains "$(percept path a.jsonl)" 'mostly like sum'
	story a.jsonl 'sh build: work 1ms; repeat 400; spawn page; join; end; work 1ms' '[page] sh page: work 1ms'
	contains "$(percept path a.jsonl)" 'mostly like sh page'
}

@test "short steps between a job's long ones get a row of the path, and not that job's" {
	story a.jsonl 'sh: repeat 100; work 3ms; spawn xz; join; end' 'xz: work 12ms'
	percept path a.jsonl -n 200 >out
	grep -Eq '300ms +\(100 short steps in between\) such as sh +300ms' out
	story a.jsonl 'client: repeat 100; work 3ms; send ask; receive reply; end' \
		'outside server: forever; receive ask; work 12ms; send reply; end'
	grep -Eq ' 1.20s +[0-9]+ +server .* 1.20s' <(percept path a.jsonl)
}

@test "serial steps between parallel phases are counted without the phases' last jobs, and are to be split" {
	story a.jsonl 'sh: repeat 3; spawn a; spawn b; join; spawn step; join; end' \
		'[a] xz a: work 300ms' '[b] bzip2 b: work 310ms' 'step: work 100ms'
	contains "$(finding text)" 'ran 3 steps alone, between parallel phases'
	contains "$(finding suggestion)" 'Split those steps'
}

@test "in waits, a trifle does not come before a long wait for a child" {
	story a.jsonl 'sh: disk 100us; spawn cc; join' 'cc: work 100ms'
	equal "$(report '.wakers[].waker' waits a.jsonl | xargs)" 'cc (disk)'
}

@test "diff matches a step whose flags changed" {
	story a.jsonl 'sh: spawn xz; join; spawn cp; join' 'xz -T1: work 200ms' 'cp: work 10ms'
	story b.jsonl 'sh: spawn xz; join; spawn cp; join' 'xz -T2: work 120ms' 'cp: work 10ms'
	equal "$(report '.processes[] | select(.command | test("xz")) | [.old_ns, .new_ns]' diff a.jsonl b.jsonl)" '[200000000,120000000]'
}

@test "a job is not said to have run for the time of its like" {
	story a.jsonl 'sh: spawn small; join; spawn big; join' '[small] gzip a: work 100ms' '[big] gzip b: work 900ms'
	contains "$(finding text)" '"gzip b" ran alone for 900ms; with shorter steps like it, that makes 1.00s'
}

executor() {
	story a.jsonl "cpus $1" '[main] python3 convert.py: repeat 2; thread worker; end; join; work 100ms' \
		'[worker] python3 convert.py: share files 24; work 100us; spawn gzip; join; end' "gzip part{}: $2"
}

@test "the threads of an executor are job slots" {
	executor 8 'work 100ms'
	equal "$(findings)" 'job_limit,python3 serial,python3'
	contains "$(finding text)" 'ran only 2 jobs at once'
	contains "$(finding suggestion)" '8 threads, in place of 2'
	# 24 jobs take 12 turns with two slots, 3 with eight, 6 with four and 24 with one.
	holds a.jsonl 'cost_ns BETWEEN 890e6 AND 910e6 FROM finding WHERE rank = 1'
	equal "$(report '.whatif[0].estimate_ns / 1e8 | round' whatif a.jsonl --jobs 4)" 7
	equal "$(report '.whatif[0].estimate_ns / 1e8 | round' whatif a.jsonl --jobs 1)" 25
}

@test "an executor with a thread for each CPU is no limit, but more would overlap its jobs' waits" {
	executor 2 'work 100ms'
	equal "$(findings)" none
	executor 2 'work 1ms; net 99ms'
	equal "$(report '.whatif[0].estimate_ns / 1e8 | round' whatif a.jsonl --jobs 12)" 3
}

@test "a runner that is not known keeps its limit though it once starts a helper beyond it" {
	story a.jsonl 'cpus 8' 'runner: repeat 12; slots 2; spawn cc; end; spawn probe; repeat 12; slots 2; spawn cc; end; join' \
		'cc: work 100ms~10%' 'probe: work 1ms'
	equal "$(findings)" job_limit,runner
	contains "$(finding text)" 'ran only 2 jobs at once'
}

@test "a shell that works on after its subshell is no straggler" {
	story a.jsonl '[outer] bash: repeat 10; spawn inner; join; end' '[inner] bash: work 5ms; spawn deepest; join; work 20ms' \
		'[deepest] bash: work 10ms'
	equal "$(findings)" serial,bash
}

@test "a worker that goes on reporting while its peer has nothing left is a straggler, and no stage" {
	story a.jsonl 'queue reports 100' '[main] pytest: spawn long; spawn short; repeat 72; receive reports; work 500us; end; send stop; join' \
		'[long] python3: repeat 60; work 15ms; send reports; end' '[short] python3: repeat 12; work 15ms; send reports; end; receive stop; work 5ms'
	equal "$(findings)" straggler,python3
}

# batches N: two workers get three batches of N jobs, each after the last has ended.
batches() {
	story a.jsonl 'cpus 8' 'queue jobs 100' 'queue results 100' \
		"run.py: repeat 2; background w; end; repeat 3; repeat $1; send jobs; end; repeat $1; receive results; end; end; exit_group" \
		'[w] worker-{}: forever; receive jobs; spawn cc; join; send results; end' 'cc: work 100ms'
}

@test "more threads in an executor do not overlap its batches" {
	batches 2
	holds a.jsonl "count(*) = 0 FROM finding WHERE kind = 'job_limit'"
	batches 8
	equal "$(findings)" job_limit,worker-0
	holds a.jsonl 'cost_ns BETWEEN 890e6 AND 910e6 FROM finding'
	story a.jsonl 'cpus 8' 'run.py: repeat 2; thread w; end; join' 'cc: work 100ms' \
		'[w] worker-{}: share a 8; spawn cc; join; end; barrier b 2; share b 8; spawn cc; join; end'
	equal "$(report '.whatif[0].estimate_ns / 1e7 | round' whatif a.jsonl --cpus 16 --jobs 16)" 20
}

@test "a dispatcher that keeps an executor waiting sets the pace" {
	story a.jsonl 'cpus 8' 'run.py: repeat 6; background w; end; thread dispatcher; repeat 40; receive results; end; exit_group' \
		'dispatcher: repeat 40; work 10ms; send jobs; end' '[w] exec-{}: forever; receive jobs; spawn cc; join; send results; end' 'cc: work 20ms'
	equal "$(findings | cut -d ' ' -f 1)" pipeline_bottleneck,dispatcher
}

@test "jobs that a pool's thread runs one at a time get advice about the pool" {
	story a.jsonl 'python3 run.py: thread worker; join' 'worker: repeat 6; spawn gzip; join; end' 'gzip part{}: work 100ms'
	contains "$(finding suggestion)" 'submit all the jobs before waiting'
}

@test "a parent whose own start and end are serial is not said to run its jobs one at a time" {
	story a.jsonl '[main] python3: work 90ms; spawn a; spawn b; join; spawn a; spawn b; join; work 20ms' \
		'[a] python3: work 200ms; sleep 1ms; work 20ms' '[b] python3: work 200ms'
	holds a.jsonl "total(text LIKE '%jobs one at a time%') = 0 AND total(kind = 'serial') = 1 FROM finding"
}

@test "a long command line is named by the word that tells it from its like" {
	story a.jsonl 'sh: repeat 3; spawn kdf; join; end' \
		'[kdf] openssl kdf -keylen 32 -kdfopt digest=SHA256 -kdfopt pass=u{} -kdfopt salt=b -kdfopt iter=350000 PBKDF2: work 10ms'
	equal "$(query a.jsonl "SELECT label FROM job WHERE label LIKE 'openssl%' ORDER BY start_ts" | xargs)" \
		'openssl ... pass=u0 openssl ... pass=u1 openssl ... pass=u2'
}

@test "more slots overlap the jobs' waits too, and that time counts once" {
	story a.jsonl 'cpus 32' 'make -j4: repeat 128; slots 4; spawn cc; end; join' 'cc: sleep 30ms; work 10ms'
	equal "$(findings)" 'job_limit,make sleep_polling,cc'
	# 32 turns of 40 ms become 4, or 32 turns of 10 ms.
	holds a.jsonl 'cost_ns BETWEEN 1100e6 AND 1120e6 FROM finding WHERE rank = 1'
	holds a.jsonl 'sum(cost_ns) <= 1280e6 FROM finding'
	contains "$(report '.findings[1].text' why a.jsonl)" 'there is 960ms to gain here'
}

@test "a later runner with a slot for each CPU adds nothing to the times of a limit" {
	story a.jsonl 'sh: spawn one; join; spawn two; join; spawn brief; join' 'gzip: work 200ms' '[brief] gzip: work 20ms' \
		'[one] xargs -P1: repeat 6; slots 1; spawn gzip; end; join' '[two] xargs -P2: repeat 4; slots 2; spawn gzip; end; join'
	# The first runner's six jobs end at 1.2 s.
	holds a.jsonl 'f.end_ts - origin_ts BETWEEN 1190e6 AND 1210e6 FROM finding f, focus WHERE rank = 1'
	contains "$(finding text)" 'one job at a time for 1.20s'
}

@test "path leaves out a shell that only waits for its job, and a wait that is a sliver of a step" {
	story a.jsonl 'ninja: spawn long; spawn shell; join' '[long] gen: work 150ms; disk 1ms; work 150ms' \
		'[shell] sh -c tool: work 1ms; spawn tool; join' 'tool: work 200ms'
	equal "$(report '[.slack[].job] | join(",")' path a.jsonl)" tool
	equal "$(percept path a.jsonl | grep -c 'gen .* 1.00ms *$')" 1
}

@test "of two threads at a barrier, the slower is a straggler; of two stages, it is the bottleneck" {
	team='[main] nbody: thread a; thread b; join'
	story a.jsonl "$team" '[a] nbody: repeat 40; work 6ms; barrier b 2; end' '[b] nbody: repeat 40; work 18ms; barrier b 2; end'
	equal "$(findings) $(costs)" 'straggler,nbody straggler,240,6,720'
	story a.jsonl "$team" '[a] nbody: repeat 40; receive q; work 6ms; end' '[b] nbody: repeat 40; work 18ms; send q; end'
	equal "$(findings)" pipeline_bottleneck,nbody
}

@test "a job that ends while its parent sleeps has the rest of that sleep as slack" {
	story a.jsonl 'deploy: repeat 2; spawn lame; sleep 800ms; work 10ms; end' 'lame: work 350ms'
	equal "$(query a.jsonl "SELECT slack_ns / 1000000 FROM job WHERE label = 'lame'" | xargs)" '450 450'
}

@test "waits sums up a storm's waits by program" {
	story a.jsonl 'bash: repeat 50; spawn stat; join; spawn md5sum; join; end' 'stat: work 1ms' 'md5sum: work 2ms'
	[[ $(percept waits a.jsonl) =~ bash\ +md5sum\ +50\ +100ms.*bash\ +stat\ +50\ +50.0ms ]]
}

@test "a long command line is not named by the values of its settings" {
	story a.jsonl 'tar -cf - --format=gnu --mtime @1798748855 --clamp-mtime --mode u+rw,go=rX --no-recursion -T -: work 1ms'
	equal "$(query a.jsonl "SELECT label FROM process WHERE program = 'tar'")" 'tar ...'
}
