#!/usr/bin/env bats
# Programs that run jobs, or threads, one at a time: what their flags say, and what --jobs makes of them.
load ../common
load diagnosis

shopt -s extglob

estimate_ms() {
	report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl "$@"
}

@test "any program that is asked for one job at a time has a job limit" {
	for flag in '--num-processes 1' --workers=1 -j1 --test-concurrency=1 '--maxWorkers 1' -nprocs=1; do
		story a.jsonl "tester $flag: repeat 8; spawn php; join; end" 'php: work 100ms'
		equal "$(findings) $(costs)" 'job_limit,tester job_limit,400,0,800'
		equal "$(finding suggestion)" "Raise its ${flag%%?([ =])1} from 1 to 2."
		equal "$(estimate_ms --jobs 2)" 400
	done
	story a.jsonl 'node --test-concurrency=1: repeat 8; spawn one; join; end' '[one] node --test-concurrency=1 a.js: work 100ms'
	equal "$(findings)" job_limit,node
	story a.jsonl 'tester --workers 12 --io-threads 1 --min-workers=1 -J1: repeat 8; spawn php; join; end' 'php: work 100ms'
	equal "$(findings)" serial,php
}

@test "a script that passes its flag on to a step has no job limit of its own" {
	story a.jsonl 'build.sh -j1: repeat 6; spawn cp; join; end; spawn make; join' 'cp: work 100ms' 'make -j1: work 10ms'
	equal "$(findings)" serial,cp
}

@test "a program that is asked for one thread is told to raise that flag" {
	story a.jsonl 'pbzip2 -k -p1 big: work 100ms'
	equal "$(finding suggestion)" 'Raise its -p from 1 to 2.'
	story a.jsonl 'patch -p1: work 100ms'
	contains "$(finding suggestion)" 'Split its work'
}

@test "--jobs takes a loop's processes for jobs, and says so, but not a script's unlike steps" {
	story a.jsonl 'bash pool.sh: repeat 8; spawn optipng; join; end' 'optipng: work 100ms'
	equal "$(estimate_ms --jobs 2)" 400
	contains "$(percept whatif a.jsonl --jobs 2 2>&1)" 'for independent jobs'
	[ "$(report '.whatif[0].upper_ns' whatif a.jsonl --jobs 2)" -ge 800000000 ]
	story a.jsonl "bash release.sh: $(printf 'spawn %s; join; ' wget tar cc strip zip)spawn scp; join" {wget,tar,cc,strip,zip,scp}': work 100ms'
	equal "$(estimate_ms --jobs 2)" 600
	contains "$(percept whatif a.jsonl --jobs 2 2>&1)" '--jobs changes nothing'
}

@test "a thread that waits for a job on its parent's behalf holds no later job back" {
	story a.jsonl '[main] tester --jobs 1: repeat 8; spawn php; background reaper; receive reaped; end' \
		'php: work 100ms; send ended' '[reaper] tester --jobs 1: receive ended; work 10us; send reaped'
	equal "$(findings)" job_limit,tester
	equal "$(estimate_ms --jobs 2)" 400
}

@test "a wider affinity is predicted on the CPUs that it brings" {
	story a.jsonl 'cpus 2' 'taskset 0' 'sh: spawn gm; spawn gm; join' 'gm: work 300ms'
	contains "$(finding text)" '"gm" (pid'
	equal "$(report '[.whatif[0], .curve[0]] | map("\(.cpus) \(.estimate_ns / 1e6 | round)") | join(",")' whatif a.jsonl --fix 1)" '2 300,1 600'
}

@test "the advice on sleep(1) names the script that runs it" {
	story a.jsonl 'bash poll.sh: repeat 3; spawn sleep; join; end' 'sleep 0.7: sleep 700ms'
	contains "$(finding suggestion)" '"bash poll.sh" runs that sleep.'
}

@test "a job that is slow to exit, once it has told its parent, takes no second slot" {
	story a.jsonl 'make: repeat 8; spawn cc; receive ended; end; join' 'cc: work 95ms; send ended; work 5ms'
	equal "$(findings)" job_limit,make
	story a.jsonl 'make: repeat 8; spawn cc; receive ended; end; join' 'cc: work 17ms; send ended; work 3ms'
	equal "$(findings)" job_limit,make
}

@test "a pool's only worker is told to get company, and a lone job is not told to start earlier" {
	story a.jsonl 'pool: spawn worker; repeat 4; send task; receive done; sleep 1ms; end; join' \
		'[worker] pool: repeat 4; receive task; work 200ms; send done; end'
	contains "$(finding suggestion)" 'start one for each CPU'
	story a.jsonl 'sh: work 1ms; spawn sort; join' 'sort: work 200ms'
	equal "$(finding suggestion)" 'Split its work among threads or processes, or make it faster.'
}

@test "one long sleep beside a trifle is one sleep, and not two of half its length" {
	story a.jsonl 'cpus 1' 'app: sleep 1ms; work 50ms; sleep 450ms; work 50ms'
	contains "$(finding suggestion)" 'one fixed sleep'
	story a.jsonl 'cpus 1' 'app: sleep 250ms; work 50ms; sleep 350ms; work 50ms'
	contains "$(finding text)" '2 waits of 300ms'
}

@test "with more slots, a job that waits for its input holds no later job back" {
	story a.jsonl 'make: repeat 8; spawn cc; join; spawn ld; join; end' '[cc] cc -c t{}.c -o t{}.o: work 90ms' '[ld] cc t{}.o -o t{}: work 10ms'
	equal "$(findings)" job_limit,make
	# Each program takes 100 ms, and none needs another.
	for slots in 2:400 4:200 8:100; do
		equal "$(report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl --cpus 16 --jobs "${slots%:*}")" "${slots#*:}"
	done
}

@test "jobs that one input sets free still take their turns at the slots" {
	story a.jsonl 'make: spawn ar; join; repeat 8; spawn ld; join; end' '[ar] cc -o lib.a: work 100ms' '[ld] cc lib.a -o t{}: work 50ms'
	equal "$(report '.whatif[0].estimate_ns / 1e6 | round' whatif a.jsonl --cpus 16 --jobs 2)" 300
}

@test "a loop's jobs are run side by side, and no number of CPUs splits one" {
	story a.jsonl 'python3 run.py: repeat 8; spawn xz; join; end' 'xz {}: work 100ms'
	equal "$(report '[.curve[] | select(.cpus >= 4).estimate_ns / 1e6 | round]' whatif a.jsonl --fix 1)" '[200,100,100]'
}

@test "a program that was asked for two threads, and gave one the work, is told so" {
	story a.jsonl '[main] xz -T2 a: thread worker; join' '[worker] xz -T2 a: work 300ms'
	contains "$(finding suggestion)" 'Its -T asks for 2, yet one thread had this work.'
}

@test "a runner with no arguments is named with what ran it" {
	story a.jsonl 'make -j2: spawn sh; join' '[sh] sh -c cd lib && make: spawn sub; join' '[sub] make: repeat 8; spawn cc; join; end' 'cc: work 50ms'
	contains "$(finding text)" '"make", run by "sh -c cd lib && make", ran one job at a time'
}

@test "builds that a script runs in turn, each with a serial end, are to overlap" {
	story a.jsonl 'sh build.sh: repeat 4; spawn make; join; end' 'make -j2: spawn cc; spawn cc; join; spawn bundle; join' \
		'cc: work 100ms' '[bundle] node tools/bundle.js: work 100ms'
	contains "$(finding suggestion)" 'It ran 4 like steps one after another'
	equal "$(report '.whatif[0].estimate_ns / 1e6' whatif a.jsonl --speedup bundle.js=2)" 600
}

@test "the job to start first is named by its work, and not by its shell" {
	story a.jsonl 'make -j2: repeat 8; slots 2; spawn cc; end; slots 2; spawn sh; join' 'cc: work 50ms~10%' \
		'[sh] sh -c cd gen && python3 gen.py: spawn gen; join' '[gen] python3 gen.py: work 400ms'
	contains "$(finding suggestion)" 'Start "python3 gen.py" first'
}

@test "a server with a thread for each request is not blamed for its one client" {
	story a.jsonl 'sh test.sh: spawn server; receive up; repeat 12; spawn curl; slots 2; end; spawn cat; spawn cat; slots 2' 'cat: work 1ms' 'curl {}: work 2ms; send ask; receive reply' \
		'[server] api: work 5ms; send up; forever; receive ask; background handler; end' '[handler] api: work 48ms; send reply'
	contains "$(finding text)" 'each served a request, and the next came only when the last was answered'
	equal "$(report '.whatif[0].estimate_ns | . > 300e6 and . < 320e6' whatif a.jsonl --jobs 2)" true
}

@test "an idle thread for each file beside lasting workers is no job in a slot" {
	story a.jsonl '[main] pigz: thread worker; thread worker; repeat 4; thread writer; slots 3; end; join' \
		'[worker] pigz: repeat 40; work 10ms~20%; send done; end; work 5ms' '[writer] pigz: repeat 20; receive done; work 50us; end'
	contains "$(percept whatif a.jsonl --jobs 2 2>&1)" '--jobs changes nothing'
}

@test "a semaphore that is polled for is a lock, though its holder polls for its own child" {
	story a.jsonl 'sh: spawn first; sleep 5ms; spawn second; join' '[first] sem -j1 a: spawn xz; poll 10ms' \
		'[second] sem -j1 b: repeat 28; sleep 7ms; work 50us; end; work 5ms; spawn xz; poll 10ms' 'xz: work 195ms'
	equal "$(finding kind) $(finding suggestion)" 'lock_contention Raise its -j from 1 to 2.'
}

@test "a cure of a script's sleep does not finish before the job that it left running" {
	story a.jsonl 'sh: spawn starter; join; sleep 500ms' 'starter: spawn xz; work 1ms' 'xz: work 200ms'
	equal "$(finding kind) $(report '.whatif[0] | [.estimate_ns / 1e6, .lower_ns < .estimate_ns]' whatif a.jsonl --fix 1)" 'sleep_polling [200,true]'
}

@test "git's settings do not name its work" {
	story a.jsonl 'sh: spawn git; join' \
		'git -C out/repository -c user.name=continuous -c user.email=continuous@example.invalid archive -o ../repo.tar.gz HEAD: work 100ms'
	equal "$(query a.jsonl "SELECT label LIKE '%-o ../repo.tar.gz' AND label NOT LIKE '%user%' FROM process WHERE program = 'git'")" 1
}

@test "--jobs finds the slots of a process whose main thread and another both run jobs, as in Rake" {
	story a.jsonl 'cpus 8' '[main] rake: thread pool; repeat 4; spawn cc; slots 2; end; join' \
		'[pool] rake: repeat 4; spawn cc; join; end' 'cc: work 100ms'
	equal "$(estimate_ms --jobs 1) $(estimate_ms --jobs 2) $(estimate_ms --jobs 4) $(estimate_ms --jobs 8)" '800 400 200 100'
	(($(report '.whatif[0].upper_ns' whatif a.jsonl --jobs 8) >= 400000000))
}

@test "a subshell that has put its token back in a fifo takes no slot as it exits" {
	story a.jsonl 'cpus 8' 'queue tokens 8' '[main] bash pool.sh: send tokens; send tokens; repeat 8; receive tokens; spawn job; end; join' \
		'[job] bash pool.sh: spawn xz; join; send tokens; sleep 2ms' 'xz: work 100ms~10%'
	contains "$(percept whatif a.jsonl --cpus 8 2>&1)" 'limit of 2 jobs'
	(($(estimate_ms --jobs 8) <= 112))
}

@test "a straggler is told to start first only if it is long and began late" {
	story a.jsonl 'make -j2: spawn big; repeat 4; slots 2; spawn small; end; join' '[big] xz a: work 700ms' '[small] xz b: work 100ms'
	contains "$(finding suggestion)" 'among the first to start'
	story a.jsonl 'make -j2: repeat 5; slots 2; spawn xz; end; join' 'xz: work 100ms'
	contains "$(finding suggestion)" 'about as long as the others'
}

@test "a program that is asked for two jobs and runs one at a time is not told to use -j" {
	story a.jsonl 'rake -j2: repeat 8; spawn cc; join; end' 'cc: work 100ms'
	contains "$(finding suggestion)" 'Its -j asks for 2'
}

@test "a stage that mostly works is not said to sleep" {
	story a.jsonl 'sh: spawn a; spawn b; spawn c; join' 'a: repeat 50; work 1ms; send in; end' \
		'b: repeat 40; receive in; work 10ms; send out; end; repeat 10; receive in; sleep 8ms; send out; end' \
		'c: repeat 50; receive out; work 1ms; end'
	equal "$(findings)" pipeline_bottleneck,b
	lacks "$(finding text)" slept
}

@test "stages that take turns are told of the queue between them" {
	story a.jsonl 'queue q 1' 'sh: spawn a; spawn b; join' 'a: repeat 20; work 7ms; repeat 12; send q; work 10us; end; end' \
		'b: repeat 20; repeat 12; receive q; work 900us; end; end'
	contains "$(report '.findings[] | select(.kind == "pipeline_bottleneck").suggestion' why a.jsonl)" 'they take turns'
}

@test "a process that starts jobs from any thread, two at a time, is a job limit on a larger machine" {
	story a.jsonl 'cpus 8' '[main] rake: thread pool; repeat 4; spawn cc; slots 2; end; join' \
		'[pool] rake: repeat 4; spawn cc; join; end' 'cc: work 100ms~2%'
	equal "$(findings)" job_limit,rake
	contains "$(finding text)" 'only 2 jobs at once'
	(($(estimate_ms --fix 1) <= 102))
}

@test "an event loop that sleeps between its jobs' ends and the next starts still has a job limit" {
	local together='sleep 1ms; slots 1; repeat 3; spawn cc; end'
	story a.jsonl 'cpus 12' 'loop: spawn short; spawn cc; spawn cc; slots 3; spawn short; slots 3; spawn cc; slots 3; spawn cc;'" slots 3; spawn cc; slots 3; $together; slots 3; $together; join" \
		'[short] cc: work 50ms' '[cc] cc: work 100ms~2%'
	equal "$(findings)" job_limit,loop
}

@test "a compiler's assembler is in the finding of its jobs, and makes no second one" {
	story a.jsonl 'cpus 2' 'ninja -j2: repeat 10; spawn gcc; join; end; spawn ar; join; spawn ld; join' \
		'gcc -c a.c: spawn cc1; join; spawn as; join' 'cc1 a.c: work 85ms' '[as] as -o a.o: work 8ms' 'ar: work 30ms' 'ld: work 30ms'
	equal "$(findings)" serial,cc1
	equal "$(estimate_ms --fix 1)" 525
}

@test "a job that outlasts its twin is not said to run one at a time" {
	story a.jsonl 'cpus 2' 'sh: spawn node; join; spawn one; spawn two; join; sleep 600ms' 'node: work 70ms' \
		'[one] ruby a.rb: work 200ms' '[two] ruby a.rb: work 280ms'
	lacks "$(percept why a.jsonl)" 'side by side'
}

@test "jobs of several sub-makes that end together leave no dependency behind" {
	story a.jsonl 'cpus 4' 'queue tokens 8' '[top] make -j4: send tokens; send tokens; send tokens; send tokens; spawn sub; spawn sub; join' \
		'[sub] make: repeat 10; receive tokens; work 3ms; spawn cc; end; join' 'cc: work 200ms~2%; send tokens'
	(($(estimate_ms --cpus 32 --jobs 32) <= 240))
	equal "$(report '.whatif[0].span_ns <= .whatif[0].estimate_ns' whatif a.jsonl --cpus 32)" true
}

@test "three jobs in turn gain a third on two CPUs, as none is split" {
	story a.jsonl 'cpus 2' 'sh: repeat 3; spawn cc; join; end' 'cc: work 100ms'
	equal "$(estimate_ms --fix 1) $(estimate_ms --fix 1 --cpus 64)" '200 100'
}

@test "--jobs says so where it changes unlike limits, or limits that multiply" {
	story a.jsonl 'cpus 8' 'sh: spawn xargs; join; spawn make; join' 'xargs -P2: repeat 8; slots 2; spawn cc; end; join' \
		'make -j4: repeat 12; slots 4; spawn cc; end; join' 'cc: work 100ms~10%'
	contains "$(percept whatif a.jsonl --jobs 3 2>&1)" 'they were from 2 to 4'
	story a.jsonl 'cpus 8' 'xargs -P2: repeat 6; slots 2; spawn make; end; join' \
		'make -j2: repeat 8; slots 2; spawn cc; end; join' 'cc: work 100ms~10%'
	contains "$(percept whatif a.jsonl --jobs 3 2>&1)" 'they multiply'
}

@test "a limit within another is to be raised only as far as fills the CPUs" {
	story a.jsonl 'cpus 16' 'xargs -P2: repeat 4; slots 2; spawn make; end; join' \
		'make -j2: repeat 16; slots 2; spawn cc; end; join' 'cc: work 100ms~10%'
	contains "$(finding suggestion)" 'Raise its -j2 to -j8,'
}

@test "the jobs of a narrow pool are named and counted" {
	story a.jsonl 'cpus 16' 'ninja -j16: repeat 12; slots 2; spawn ld; end; join' 'ld: work 100ms~10%'
	contains "$(finding text)" 'never ran more than 2 '
}

@test "a straggler is said to have company only if others are nearly as slow" {
	story a.jsonl 'cpus 8' 'sh: repeat 3; spawn x; end; repeat 5; spawn y; end; join' '[x] pytest: work 500ms~5%' '[y] pytest: work 100ms'
	contains "$(finding text)" '2 others were nearly as slow'
	story a.jsonl 'cpus 8' 'sh: spawn x; repeat 7; spawn y; end; join' '[x] pytest: work 500ms' '[y] pytest: work 200ms~50%'
	lacks "$(finding text)" 'nearly as slow'
}
