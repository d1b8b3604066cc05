#!/usr/bin/env bats
# The world changes under a collector: its disk, its folder, its reader or its clients.
# shellcheck disable=SC2016 # single quotes are for the inner shells
# shellcheck disable=SC2030,SC2031 # teardown runs in the same shell as its test
load ../common
load kernel

events() {
	ours status --format json 2>/dev/null | jq -e .events
}

has_events() {
	(($(events) > $1))
}

# after_events N: returns when that many more have been recorded.
after_events() {
	eventually has_events $(($(events) + $1))
}

marks_in() {
	query "$1" "SELECT text FROM marker WHERE kind = 'user' ORDER BY ts" | xargs
}

# rescued_as TEXT: the file that an error's remedy names.
rescued_as() {
	grep -o '/[^ ]*/percept-rescued-[0-9-]*\.dat' <<<"$1"
}

mount_small() {
	need_root
	mkdir small
	mount -t tmpfs -o "size=$1" tmpfs small
	# shellcheck disable=SC2034 # teardown reads it
	MOUNTED=$PWD/small
}

is_behind() {
	[[ $(ours status 2>&1) == *'the ring is only in memory'* ]]
}

has_caught_up() {
	! is_behind
}

@test "a ring's part always reaches back as far as a snapshot that is taken after it" {
	ours start a.dat --ring 2M
	background pingpong 1000000000
	load_pid=$!
	after_events 500000
	for round in {1..6}; do
		after_events 50000
		kill -STOP "$load_pid"
		cp a.dat.part "$round.part"
		ours snapshot "$round.dat"
		kill -CONT "$load_pid"
	done
	kill "$load_pid"
	for round in {1..6}; do
		holds "$round.part" "start_ts <= $(query "$round.dat" 'SELECT start_ts FROM recording') FROM recording"
	done
}

@test "a ring outlives a full disk, and its mirror resumes when there is room" {
	mount_small 12M
	ours start small/a.dat --ring 2M
	head -c 12M /dev/zero >small/filler || true
	background pingpong 1000000000
	load_pid=$!
	eventually is_behind
	after_events 200000
	kill -STOP "$load_pid"
	ours mark during
	ours snapshot now.dat
	equal "$(marks_in now.dat)" during
	rm small/filler
	kill -CONT "$load_pid"
	eventually has_caught_up
	kill "$load_pid"
	ours mark after
	ours stop
	contains "$(marks_in small/a.dat)" after
	holds small/a.dat "stop_reason = 'stop' AND NOT EXISTS (SELECT 1 FROM warning WHERE text LIKE '%stopped%') FROM recording"
}

@test "a ring that never fits its disk says so in its part, and is saved elsewhere" {
	mount_small 256K
	TMPDIR=$PWD ours start small/a.dat --ring 2M
	background pingpong 1000000000
	eventually is_behind
	after_events 500000
	kill $!
	cp small/a.dat.part crashed.part
	holds crashed.part "count(*) = 1 FROM warning WHERE text LIKE '%stopped following its ring%'"
	ours mark last
	run -1 ours stop
	contains "$output" 'No space left on device'
	equal "$(marks_in "$(rescued_as "$output")")" last
	equal "$(ls small)" ''
}

@test "a recording whose folder is removed is saved from its descriptor" {
	for ring in '' --ring=8M; do
		mkdir gone
		TMPDIR=$PWD ours start gone/a.dat ${ring:+"$ring"}
		rm -r gone
		ours mark after
		run -1 ours stop
		lacks "$output" 'safe in'
		equal "$(marks_in "$(rescued_as "$output")")" after
	done
	mkdir gone
	TMPDIR=$PWD run -125 ours run -o gone/a.dat -- rm -r gone
	equal "$(query "$(rescued_as "$output")" 'SELECT command FROM recording')" 'rm -r gone'
}

@test "a script whose last command is percept stays in the scope, with its children" {
	ours start a.dat
	for request in 'mark done' status stop; do
		sh -c 'burn 1; echo $$ >>scripts; exec "$0" $1 --session "$2"' "$PERCEPT" "$request" "$SESSION" 3>&-
	done
	scripts=$(paste -sd, scripts)
	equal "$(query a.dat "SELECT count(*), sum(p.in_scope), sum(q.in_scope), sum(p.is_self) FROM process p
		JOIN process q ON q.upid = p.parent_upid WHERE p.name = 'burn' AND q.pid IN ($scripts)")" 3,3,3,0
}

waits_for_reader() {
	[[ $(cat "/proc/$1/comm") = percept && $(cut -d ' ' -f 3 "/proc/$1/stat") = S ]]
}

# status_of PID: how that child of the test ended.
status_of() {
	eventually is_gone "$1"
	wait "$1" && status=0 || status=$?
}

@test "a signal ends the wait for a FIFO's reader, and nothing is left" {
	mkfifo fifo
	for signal in INT TERM HUP; do
		background env --default-signal "$PERCEPT" run --session "$SESSION" -o fifo -- touch ran
		eventually waits_for_reader $!
		kill -"$signal" $!
		status_of $!
		equal "$status" $((128 + $(kill -l "$signal")))
		left_nothing $!
		fails 1 'is not recording' ours stop
	done
	[ ! -e ran ]
}

# Makes a FIFO that is full, and whose reader never reads.
make_stalled_fifo() {
	mkfifo fifo
	exec 7<>fifo
	dd if=/dev/zero of=fifo bs=4096 oflag=nonblock 2>/dev/null || true
}

@test "a signal ends the wait for a reader that has stalled, and the recording is saved" {
	make_stalled_fifo
	TMPDIR=$PWD background "$PERCEPT" run --session "$SESSION" -o fifo -- touch ran 2>said.txt
	eventually test -e ran
	eventually left_nothing $!
	kill -TERM $!
	status_of $!
	equal "$status" 125
	equal "$(query "$(rescued_as "$(cat said.txt)")" 'SELECT command FROM recording')" 'touch ran'
}

has_a_line_to_print() {
	! has_ended && (($(ours status --format json | jq .elapsed_ns) > 1500000000))
}

has_ended_on_signal() {
	! kill -TERM "$1" 2>/dev/null || is_gone "$1"
}

@test "signals end top when its reader has stalled" {
	make_stalled_fifo
	background "$PERCEPT" top --session "$SESSION" --format json >fifo 2>said.txt
	eventually has_a_line_to_print
	eventually has_ended_on_signal $!
	status_of $!
	equal "$status" 1
	contains "$(cat said.txt)" 'reader was not reading'
	left_nothing $!
}

@test "the clients of a suspended collector say so, and their requests are dropped" {
	ours start a.dat
	pid=$(collector_pid)
	STARTED+=("$pid")
	kill -STOP "$pid"
	eventually grep -q 'T (stopped)' "/proc/$pid/status"
	for request in status 'mark dropped' 'snapshot b.dat' stop; do
		# shellcheck disable=SC2086 # a verb and its operand
		fails 1 "kill -CONT $pid" timeout 60 "$PERCEPT" $request --session "$SESSION"
	done
	kill -CONT "$pid"
	ours mark kept
	ours stop
	equal "$(marks_in a.dat)" kept
}

@test "the instance goes when the last holder of the descriptor for spans does" {
	record --spans -- sh -c 'echo $PPID >collector; sleep 600 >/dev/null 2>&1 & echo $! >orphan'
	STARTED+=("$(cat orphan)")
	equal "$(cat "$(left_by "$(cat collector)")"/{tracing_on,events/enable} | xargs)" '0 0'
	kill "$(cat orphan)"
	eventually left_nothing "$(cat collector)"
}
