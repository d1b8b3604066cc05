#!/usr/bin/env bats
# --alloc, against the workload's own tally and valgrind's. Only static programs and a private copy
# of the C library are probed.
load ../common
load kernel

PROGRAMS=$ROOT/tests/kernel/programs

setup_file() {
	cc -O2 -fno-builtin -w -pthread -c -o "$BATS_FILE_TMPDIR/heap.o" "$PROGRAMS/heap.c"
	cc -static -pthread -o "$BATS_FILE_TMPDIR/heap" "$BATS_FILE_TMPDIR/heap.o"
	export HEAP=$BATS_FILE_TMPDIR/heap
}

# Makes ./dynamic, which uses the copy of the C library that is in $LIBC.
build_dynamic() {
	cc -pthread -Wl,-rpath,"$PWD" -o dynamic "$HEAP.o"
	LIBC=$PWD/libc.so.6
	cp "$(cc -print-file-name=libc.so.6)" "$LIBC"
}

# The workload's blocks as its tally has them, without those that the C library makes for itself.
blocks() {
	query a.dat "SELECT address, size, caller, dur IS NOT NULL FROM allocation
		WHERE caller IN ('plain', 'resizes', 'aligned', 'trade', 'threads', 'family', 'wait_twice')" | sort
}

summary() {
	report ".summary[0] | [$1]" allocs a.dat
}

@test "each form of allocation counts once, in a static program and in a library" {
	record --alloc "$HEAP" -- "$HEAP" forms >tally
	equal "$(blocks)" "$(sort tally)"
	holds a.dat 'count(*) = 0 FROM call'
	build_dynamic
	record --alloc "$LIBC" -- ./dynamic forms >tally
	equal "$(blocks)" "$(sort tally)"
	equal "$(summary '.blocks, .peak_bytes, .unfreed_bytes, .unfreed_basis')" \
		"[$(wc -l <tally),$(cat peak),$(awk -F , '!$4 { sum += $2 } END { print sum }' tally),\"exact\"]"
}

@test "an allocator whose functions call each other counts once, with or without a filter" {
	cc -O2 -fno-builtin -w -pthread -o bumped "$HEAP.o" "$PROGRAMS/bump.c"
	# A library has probes on its return instructions, and its functions jump through its PLT.
	cc -O2 -fno-builtin -w -fPIC -shared -o libbump.so "$PROGRAMS/bump.c"
	cc -pthread -Wl,-rpath,"$PWD" -o linked "$HEAP.o" -L. -lbump
	for trial in 'bumped bumped 0' 'bumped bumped 4096' 'libbump.so linked 0' 'libbump.so linked 4096'; do
		read -r file program least <<<"$trial"
		record --alloc "./$file" --alloc-min "$least" -- "./$program" forms >tally
		equal "$(blocks)" "$(awk -F , -v least="$least" '$2 >= least' tally | sort)"
		equal "$(summary '.blocks, .unfreed_basis')" "[$(blocks | wc -l),\"exact\"]"
	done
}

@test "threads free and resize each other's blocks, and the totals are valgrind's" {
	command -v valgrind >/dev/null || skip_unless_ci 'there is no valgrind'
	build_dynamic
	record --max-rate 0 --alloc "$LIBC" -- ./dynamic threads >tally
	equal "$(blocks)" "$(sort tally)"
	holds a.dat 'count(*) > 0 FROM allocation WHERE free_utid != utid'
	valgrind --run-libc-freeres=no --log-file=log ./dynamic threads >/dev/null
	equal "$(summary '.unfreed_blocks, .unfreed_bytes, .blocks, .bytes')" \
		"$(tr -d , <log | awk '/in use at exit/ { printf "[%d,%d,", $9, $6 } /total heap usage/ { print $5 "," $9 "]" }')"
}

@test "a fork and an exec each begin another heap, and JSON Lines keep every row" {
	record --alloc "$HEAP" -- "$HEAP" family >tally
	equal "$(blocks)" "$(sort tally)"
	equal "$(query a.dat "SELECT ended_by FROM allocation WHERE caller = 'family' ORDER BY ts" | xargs)" 'exit exec'
	percept export --format jsonl a.dat >a.jsonl
	equal "$(query a.jsonl 'SELECT * FROM allocation')" "$(query a.dat 'SELECT * FROM allocation')"
}

@test "an export of one thread keeps the frees of its blocks by others" {
	record --max-rate 0 --alloc "$HEAP" -- "$HEAP" threads >/dev/null
	local tid rows='SELECT ts, dur, address, size FROM allocation JOIN thread USING (utid)'
	tid=$(query a.dat "SELECT max(tid) FROM allocation JOIN thread USING (utid) WHERE caller = 'trade'")
	percept export --format jsonl --select "$tid" a.dat >a.jsonl
	equal "$(query a.jsonl "$rows ORDER BY 1")" "$(query a.dat "$rows WHERE tid = $tid ORDER BY 1")"
}

@test "--alloc-min keeps exactly the large blocks, and the kernel drops the small mallocs" {
	record --alloc "$HEAP" --alloc-min 4096 -- "$HEAP" forms >tally
	equal "$(blocks)" "$(awk -F , '$2 >= 4096' tally | sort)"
	equal "$(summary '.min_bytes, .unfreed_basis')" '[4096,"exact"]'
	record --alloc "$HEAP" --alloc-min 4096 -- "$HEAP" churn 100
	equal "$(query a.dat "SELECT substr(name, 1, 9), count FROM event_count
		WHERE name GLOB 'call_malloc*' OR name GLOB 'call_free*'")" call_free,100
}

@test "--func sees the calls of a function that --alloc traces too" {
	record --alloc "$HEAP" --func churn --func malloc -- "$HEAP" churn 20
	equal "$(query a.dat "SELECT count(dur) FROM allocation WHERE caller = 'churn'")" 20
	equal "$(query a.dat "SELECT count(dur) FROM call WHERE caller = 'churn'")" 20
}

@test "named functions are traced, and an exception leaves the totals unknown" {
	g++ -O2 -static -o pool "$PROGRAMS/pool.cc"
	local named='./pool:pool_get=malloc+1,pool_put=free+1,operator new=malloc,operator delete=free'
	local rows='SELECT size, caller, ended_by FROM allocation ORDER BY ts'
	record --alloc "$named" -- ./pool
	equal "$(query a.dat "$rows" | xargs)" '100,main,free 200,main,exit 300,make,free 400,make,exit 500,make,exit'
	record --alloc "$named" -- ./pool throw
	equal "$(query a.dat "$rows" | xargs)" '100,main,free 200,main,exit 300,make,free 500,make,exit'
	equal "$(summary '.unfreed_bytes, .missing')" '[null,"results"]'
}

@test "wrappers and pools that would give wrong totals give none, and placement new is no block" {
	g++ -O0 -w -static -o layers "$PROGRAMS/layers.cc"
	for trial in 'object object_new=malloc "inner_blocks"' 'wrapper pad=malloc "wrapper_frees"' \
		'wrapper pad=malloc,unpad=free null' '0 carve=malloc+1 "layers"' '65000 carve=malloc+1 "layers"'; do
		read -r mode named missing <<<"$trial"
		record --alloc ./layers --alloc "./layers:$named" -- ./layers "$mode"
		equal "$(summary .missing)" "[$missing]"
	done
	record --alloc ./layers --alloc './layers:operator new*=malloc,operator delete*=free' -- ./layers new
	equal "$(query a.dat "SELECT size, ended_by FROM allocation WHERE caller = 'main' ORDER BY ts" | xargs)" '8,free 24,free'
	equal "$(summary .unfreed_basis)" '["exact"]'

	record --alloc ./layers --func main -- ./layers huge
	percept export --format jsonl a.dat >a.jsonl
	equal "$(jq -c 'select(.kept_address) | .size' a.jsonl)" null
	equal "$(jq -sc 'map(select(.type | IN("alloc", "free", "call_enter")) | .context // "task") | unique' a.jsonl)" '["task"]'
	equal "$(query a.jsonl 'SELECT * FROM allocation')" "$(query a.dat 'SELECT * FROM allocation')"
}

@test "a guard stops the whole allocator, and what was not freed becomes a bound" {
	record --alloc "$HEAP" --max-calls 101 -- "$HEAP" churn 500
	holds a.dat "count(*) BETWEEN 40 AND 50 AND total(dur IS NULL) <= 1 FROM allocation WHERE caller = 'churn'"
	equal "$(summary .unfreed_basis)" '["upper_bound"]'

	ours start a.dat --pid $$ --alloc "$HEAP" --max-rate 100
	background "$HEAP" churn 100000000000
	eventually has_no_probes
	kill $!
	ours stop
	holds a.dat "count(*) > 100 AND total(dur IS NULL) <= 1 AND NOT total(ended_by = 'exit')
		FROM allocation WHERE caller = 'churn'"
	equal "$(summary '.unfreed_basis, .stopped_ns > 0')" '["upper_bound",true]'
}

has_no_probes() {
	! grep -q call_ "/sys/kernel/tracing/instances/percept-$(collector_pid)-"*calls/set_event
}

@test "a flight recorder of a running program knows only the blocks that it saw" {
	mkfifo go
	background "$HEAP" wait >tally
	eventually test -e ready
	ours start box.dat --ring 4M --pid $! --alloc "$HEAP"
	echo >go
	eventually test -e "done"
	ours snapshot a.dat
	equal "$(blocks)" "$(sort tally)"
	equal "$(summary '.unfreed_bytes, .unfreed_basis, .began_earlier')" '[3333,"upper_bound",1]'
}
