#!/usr/bin/env bats
# The cache, with several readers at once, a recording that is replaced, a kill and a full disk.
load ../common

setup() {
	mkdir "$BATS_TEST_TMPDIR"/{work,tmp}
	cd "$BATS_TEST_TMPDIR/work" || return
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	story a.jsonl 'make: spawn cc; spawn cc; join' 'cc: work 10ms; sleep 1ms; work 3ms'
}

# waiters_are COUNT FILE: that many processes are blocked on the file's lock.
waiters_are() {
	[ "$(grep -c -- "-> FLOCK .*:$(stat -c %i "$2") " /proc/locks)" = "$1" ]
}

@test "readers that start together all succeed, and give the answer that one alone gives" {
	flood 4 50 100000 >a.dat
	verbs=(report threads why latency 'threads --from 1ms' 'cpus --from 2ms' waits path)
	pids=()
	for i in "${!verbs[@]}"; do
		for copy in 1 2; do
			# shellcheck disable=SC2086 # a verb may have options
			percept ${verbs[i]} a.dat >"../$i.$copy" 3>&- &
			pids+=($!)
		done
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	for i in "${!verbs[@]}"; do
		# shellcheck disable=SC2086 # a verb may have options
		alone=$(output_of percept ${verbs[i]} a.dat --no-cache)
		equal "$(cat "../$i.1")" "$alone"
		equal "$(cat "../$i.2")" "$alone"
	done
	equal "$(files_here)$(ls -A "$TMPDIR")" 'a.dat a.dat.db a.jsonl'
}

@test "a recording is loaded once, however many readers wait for it" {
	exec {lock}<a.jsonl
	flock "$lock"
	pids=()
	# The database keeps the name as its loader spelled it.
	for name in a.jsonl ./a.jsonl ././a.jsonl ../work/a.jsonl; do
		query "$name" 'SELECT file FROM recording' >>../loaders 3>&- {lock}<&- &
		pids+=($!)
	done
	PATIENCE_S=${PATIENCE_S:-20} eventually waiters_are 4 a.jsonl
	flock -u "$lock"
	for pid in "${pids[@]}"; do wait "$pid"; done
	equal "$(uniq -c ../loaders | awk '{ print $1 }')" 4
}

@test "when a recording is replaced, each reader reports on the one that it opened" {
	story new.jsonl 'other: work 1ms'
	exec {lock}<a.jsonl
	flock "$lock"
	query a.jsonl 'SELECT command FROM recording' >../early 2>../said 3>&- {lock}<&- &
	early=$!
	PATIENCE_S=${PATIENCE_S:-20} eventually waiters_are 1 a.jsonl
	mv new.jsonl a.jsonl
	equal "$(query ./a.jsonl 'SELECT command FROM recording')" other
	flock -u "$lock"
	wait "$early"
	equal "$(cat ../early)" make
	contains "$(cat ../said)" 'waiting for the process that has locked'
	equal "$(query a.jsonl 'SELECT command, file FROM recording')" other,./a.jsonl
}

@test "the journal of a cache that was removed is not played into the next" {
	percept report a.jsonl
	sqlite3 a.jsonl.db 'PRAGMA synchronous = OFF' BEGIN "UPDATE recording SET command = 'x'" '.shell cp a.jsonl.db-journal ../journal'
	rm a.jsonl.db
	cp ../journal a.jsonl.db-journal
	story a.jsonl 'other: work 1ms'
	equal "$(query a.jsonl 'SELECT command FROM recording')" other
	equal "$(files_here)" 'a.jsonl a.jsonl.db'
}

@test "an unfinished recording is read while its collector has it locked" {
	mv a.jsonl a.part
	equal "$(output_of flock a.part timeout 60 percept sql --format csv a.part 'SELECT command FROM recording' | tail -1)" make
}

@test "a derived table is filled on a fresh cache, however the statement comes to read it" {
	for from in 'main.cpu_summary JOIN recording USING (recording_id)' '(cpu_summary) JOIN recording USING (recording_id)' \
		"'cpu_summary' JOIN recording USING (recording_id)" 'recording JOIN main . [CPU_SUMMARY] USING (recording_id)'; do
		rm -f a.jsonl.db
		equal "$(query a.jsonl "SELECT count(hostname) FROM $from")" "$(query a.jsonl 'SELECT cpus FROM recording')"
	done
}

@test "a table that a window hides is never passed off as empty" {
	fails 1 'main.thread_summary, which is empty' percept sql a.jsonl --from 1ms 'SELECT count(*) FROM main.thread_summary'
}

@test "a load that is killed leaves no file" {
	mkfifo ../pipe
	"$PERCEPT" load ../pipe -o a.db 3>&- &
	pid=$!
	# It has begun the database by the time that it opens its input.
	timeout "${PATIENCE_S:-60}" sh -c "exec >../pipe; kill -KILL $pid"
	status=0
	wait "$pid" || status=$?
	equal "$status" 137
	equal "$(files_here)" a.jsonl
}

@test "a load with no room says so, and keeps the database that was there" {
	percept load a.jsonl -o a.db
	story b.jsonl 'other: work 1ms'
	fails 1 'Make room' with_room 64 percept load b.jsonl -o a.db
	equal "$(query a.db 'SELECT command FROM recording')" make
	equal "$(files_here)" 'a.db a.jsonl b.jsonl'
}

@test "a report needs no room for a cache, nor for a cache to grow" {
	flood 4 50 5000 >a.dat
	sql='SELECT count(*), sum(dur), (SELECT count(*) FROM thread_state) FROM sched'
	expected=$(output_of percept sql a.dat --no-cache "$sql")
	equal "$(with_room 64 percept sql a.dat "$sql")" "$expected"
	[ ! -e a.dat.db ]
	holds a.dat 1
	equal "$(with_room $(($(stat -c %s a.dat.db) / 1024)) percept sql a.dat "$sql")" "$expected"
	equal "$(percept sql a.dat "$sql")" "$expected"
}
