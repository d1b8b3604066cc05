#!/usr/bin/env bats
# Predictions by replay, against the simulator's run of the changed program.
load ../common
load diagnosis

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

# answer COLUMN ARGUMENT...: in milliseconds.
answer() {
	report ".whatif[0].$1 / 1e6 | round" whatif a.jsonl "${@:2}"
}

@test "a what-if that changes nothing gains nothing, even on a busy machine" {
	story a.jsonl 'make: spawn cc; spawn cc; join' 'cc: work 200ms' 'outside backup: work 9s'
	(($(wall_ms a.jsonl) > 280))
	equal "$(report '.whatif[0] | [.baseline_ns / 1e6, .gain_ns, .speedup + 0]' whatif a.jsonl)" '[200,0,1]'
	equal "$(query a.jsonl 'SELECT DISTINCT baseline_ns / 1000000 FROM whatif')" 200
	contains "$(percept whatif a.jsonl)" 'Gain      none'
	contains "$(report . whatif a.jsonl --speedup backup=2 2>&1; percept whatif a.jsonl --speedup backup=2 2>&1)" \
		'--speedup backup changes nothing'
}

@test "--jobs gives the time of the same build with that many slots, and keeps the link last" {
	build() {
		story "$2" 'cpus 8' "make -j$1: repeat 24; slots $1; spawn cc; end; join; spawn ld; join" 'cc: work 50ms~30%' 'ld: work 40ms'
	}
	build 3 a.jsonl
	for jobs in 1 2 3 6 8; do
		build "$jobs" real.jsonl
		equal "$(report '.whatif[0].estimate_ns | floor' whatif a.jsonl --jobs "$jobs")" "$(query real.jsonl 'SELECT wall_ns FROM focus')"
	done
	fails 2 'from 1' percept whatif a.jsonl --jobs 0
}

@test "with one slot, the files that jobs name are the dependencies, and the bounds allow for more" {
	story a.jsonl 'cpus 8' 'make: spawn a; join; spawn b; join; spawn c; join; spawn d; join; spawn e; join; spawn link; join' \
		'[a] cc -o a.o: work 100ms' '[b] cc -o b.o: work 100ms' '[c] cc -o c.o: work 100ms' '[d] cc -o d.o: work 100ms' \
		'[e] cc -o e.o: work 100ms' '[link] cc -o app a.o b.o c.o d.o e.o: work 30ms'
	# One after the other they take 530 ms, and the bound allows for work that takes 1.25 times as long.
	equal "$(answer estimate_ns --jobs 8) $(answer upper_ns --jobs 8)" '130 663'
	contains "$(output_of percept whatif a.jsonl --jobs 8 | xargs)" 'needs only those whose output it names'
}

@test "--jobs says when there are no job slots" {
	story a.jsonl 'app: work 100ms'
	contains "$(percept whatif a.jsonl --jobs 4 2>&1)" '--jobs changes nothing'
}

@test "--fix cures one finding, and gains its cost" {
	story a.jsonl 'cpus 4' 'sh: spawn load; join; spawn ld; join' 'load: repeat 10; disk 20ms; end' 'ld: work 400ms'
	equal "$(costs)" 'serial,300,200,600 io_bound,200,0,200'
	equal "$(answer gain_ns --fix 1) $(answer gain_ns --fix 2) $(answer estimate_ns --fix 2 --speedup ld=2)" '300 200 200'
	equal "$(answer estimate_ns --fix 1 --cpus 8)" 250
	contains "$(percept why a.jsonl)" 'percept whatif a.jsonl --fix 1'
	contains "$(percept why a.jsonl --select ld --from 1ms)" 'percept whatif a.jsonl --select ld --from 1ms --fix 1'
	contains "$(percept why a.jsonl --select ld --from 1ms)" 'percept processes a.jsonl --from 200ms --to 600ms --select ld'
	equal "$(report '.findings[] | [.kind, .cost_ns / 1e6, .confidence]' why a.jsonl --select ld)" '["serial",300,"high"]'
	fails 1 'no finding 3' percept whatif a.jsonl --fix 3
	fails 2 'rank' percept whatif a.jsonl --fix 0
}

@test "a faster step stays beside the same neighbour, unless it gets other CPUs too" {
	story a.jsonl 'app: pin 0; work 500ms' 'outside hog: pin 0; work 1h'
	equal "$(report '.whatif[0].estimate_ns / 1e8 | round' whatif a.jsonl --speedup app=5)" 2
	equal "$(report '.whatif[0].estimate_ns / 1e8 | round' whatif a.jsonl --speedup app=5 --cpus 2)" 1
}

@test "--fix may be repeated, and gives the time of the program with all those cures" {
	story a.jsonl 'cpus 4' 'sh: spawn a; join; sleep 250ms; spawn b; join; disk 100ms; spawn c; join' \
		'a: work 800ms' 'b: work 400ms' 'c: work 200ms'
	equal "$(answer gain_ns --fix 1 --fix 1)" 600
	equal "$(answer gain_ns --fix 2 --fix 1)" $((600 + 300))
	equal "$(answer estimate_ns --fix 1 --fix 2 --fix 3 --fix 4 --fix 5)" $((1400 / 4))
	equal "$(answer estimate_ns --fix 1 --fix 2 --fix 3 --fix 4 --fix 5 --cpus 8)" $((1400 / 8))
	contains "$(percept whatif a.jsonl --fix 1 --fix 3)" 'for sleep_polling (finding 3)'
	fails 1 'no finding 6' percept whatif a.jsonl --fix 6 --fix 1
	fails 2 'at most 7' percept whatif a.jsonl --fix={1..8}
}

@test "even shares among forked workers leave out the parent, on any number of CPUs" {
	story a.jsonl 'cpus 8' 'app: work 5ms; spawn x; spawn y; work 1ms; join' '[x] app: work 200ms' '[y] app: work 600ms'
	equal "$(answer estimate_ns --fix 1)" $((5 + 800 / 2))
}

@test "a lock's handoffs may take their CPU time with them, which the lower bound allows for" {
	story a.jsonl 'cpus 4' 'app: repeat 4; thread w; end; join' 'w: repeat 500; lock; work 400us; unlock; end'
	equal "$(answer estimate_ns --fix 1)" 200
	equal "$(answer lower_ns --fix 1)" $(((800 - 2000 * 50 / 1000) * 100 / 4 / 125))
}

@test "--jobs says so where no job waited for a slot" {
	story a.jsonl 'ninja -j4: repeat 8; spawn cc; join; end' 'cc: work 50ms'
	contains "$(percept whatif a.jsonl --jobs 2 2>&1)" 'No job was seen to wait for a slot'
}

@test "a loop's own work between its jobs does not overlap them in a replay" {
	story a.jsonl 'bash loop.sh: repeat 20; work 10ms; spawn date; join; end' 'date -d {}: work 30ms'
	equal "$(report '.whatif[0] | [.baseline_ns, .estimate_ns] | map(. / 1e7 | round)' whatif a.jsonl --jobs 1 2>/dev/null)" '[80,80]'
}

@test "more clients at once overlap the waits of a server's threads" {
	story a.jsonl 'cpus 4' 'sh: spawn server; spawn xargs; slots 2; work 100us' \
		'server: forever; receive in; background handler; end' 'handler: sleep 100ms; send out' \
		'xargs: repeat 12; spawn curl; join; end' 'curl: work 100us; send in; receive out; work 100us'
	equal "$(report '.whatif[0].estimate_ns / 1e7 | round' whatif a.jsonl --jobs 4)" 30
}

@test "a faster straggler at a barrier gains only as far as the next slowest allows" {
	story a.jsonl 'cpus 8' 'app: background x; background y; background z; repeat 3; work 50ms; barrier b 4; end; exit_group' \
		'[x] app: repeat 3; work 100ms; barrier b 4; end; receive never' '[y] app: repeat 3; work 300ms; barrier b 4; end; receive never' \
		'[z] app: repeat 3; work 400ms; barrier b 4; end; receive never'
	slowest=$(query a.jsonl 'SELECT tid FROM thread_summary JOIN thread USING (utid) ORDER BY running_ns DESC LIMIT 1')
	equal "$(answer estimate_ns --speedup "$slowest=2")" $((3 * 300))
}

@test "a faster producer does not wait for the consumers that it wakes at once" {
	story a.jsonl 'cpus 8' 'queue q 100' 'app: repeat 4; thread w; end; repeat 4; work 100ms; repeat 4; send q; end; end; work 400ms; join' \
		'worker: repeat 4; receive q; work 80ms; end'
	equal "$(answer estimate_ns --speedup "thread:$(query a.jsonl 'SELECT pid FROM process WHERE in_scope')=2")" $((4 * 50 + 200))
}

@test "--speedup says how much it matched, and thread: tells a main thread from its process" {
	story a.jsonl 'cpus 8' 'app: repeat 2; thread w; end; work 100ms; join' 'worker: work 100ms'
	pid=$(query a.jsonl 'SELECT pid FROM process WHERE in_scope')
	contains "$(percept whatif a.jsonl --speedup "$pid=2")" 'is 3 threads, which had 300ms'
	contains "$(percept whatif a.jsonl --speedup "thread:$pid=2")" 'is 1 thread, which had 100ms'
}

@test "more CPUs come with a warning where a program had a thread for each" {
	story a.jsonl 'cpus 4' 'app: repeat 4; thread w; end; join' 'worker: work 100ms'
	contains "$(percept whatif a.jsonl --cpus 8 2>&1)" 'keeps the 4 busy threads'
	lacks "$(percept whatif a.jsonl --cpus 2 2>&1)" 'busy threads'
}

@test "--jobs has no tight lower bound where it found no slots" {
	story a.jsonl 'cpus 8' 'runner: repeat 4; spawn gzip; spawn gzip; sleep 250ms; end' 'gzip: work 80ms'
	(($(answer lower_ns --jobs 4) <= 500))
}

@test "the upper bound on more CPUs is capped as that on the recorded ones is" {
	story a.jsonl 'cpus 2' 'app: thread w; thread w; join' 'worker: work 100ms'
	(($(answer upper_ns --cpus 4) <= $(answer upper_ns --cpus 2)))
}
