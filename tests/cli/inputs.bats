#!/usr/bin/env bats
# Other tools' traces. flood's threads each run for 10 us, and are woken 2 us before their turn.
load ../common

STAYS='SELECT ts, dur, cpu, tid, end_state FROM sched JOIN thread USING (utid) ORDER BY 1, 3'

switches() {
	percept sql --no-cache --format csv "$1" "SELECT count FROM event_count WHERE name = 'sched_switch'" 2>/dev/null | tail -n 1
}

# timeslices FILE [SQL]: a sum of the rows, of which there must be some.
timeslices() {
	local rows
	rows=$(percept sql --no-cache --format csv "$1" "${2:-$STAYS}" 2>/dev/null)
	[[ $rows == *$'\n'* ]] || defer_failure "$1 has no timeslices" || return
	md5sum <<<"$rows"
}

@test "version 6 in either byte order, with either word and larger pages" {
	flood 3 12 600 >ours.dat
	equal "$(query ours.dat 'SELECT count(*), min(dur), max(dur) FROM wakeup WHERE dur' 2>/dev/null)" 600,2000,2000
	for options in '' -B '-w 4' '-B -w 4' '-p 65536'; do
		# shellcheck disable=SC2086 # several words
		flood -6 $options 3 12 600 >theirs.dat
		equal "$(trace-cmd report -N -i theirs.dat | grep -c sched_switch:)" 600
		equal "$options $(timeslices theirs.dat)" "$options $(timeslices ours.dat)"
	done
}

@test "version 7, plain or with zlib, in a named instance" {
	flood -6 2 8 5000 >six.dat
	flood -7 none 2 8 5000 >seven.dat
	equal "$(trace-cmd report -N -i seven.dat | grep -c '^ *named: .* sched_switch:')" 5000
	for options in none zlib 'zlib -B -w 4'; do
		# shellcheck disable=SC2086 # several words
		flood -7 $options 2 8 5000 >seven.dat
		equal "$options $(timeslices seven.dat)" "$options $(timeslices six.dat)"
	done
}

@test "a recording cut at any byte loads its whole part, or says why not" {
	flood 2 4 20000 >whole.dat
	size=$(stat -c %s whole.dat)
	RANDOM=9
	for cut in $(seq 1 97 1500) $(for _ in {1..25}; do echo $((RANDOM * size / 32768)); done) $((size - 1)); do
		head -c "$cut" whole.dat >cut.dat
		run percept report --no-cache cut.dat
		[[ ($status = 0 && $output == *'cut short'*) || ($status = 1 && $output == percept:*) ]]
	done
	(($(switches cut.dat) > 15000))
}

@test "a file past a limit is refused quickly, in little memory" {
	[ -z "${PERCEPT_SANITIZED:-}" ] || skip 'a sanitizer needs more address space'
	flood -6 1 2 10 >cpus.dat
	at=$(grep -abo flyrecord cpus.dat | cut -d : -f 1)
	printf '\377\377\377\177' | dd of=cpus.dat bs=1 seek=$((at - 4)) conv=notrunc 2>/dev/null
	flood -6 1 2 10 >section.dat
	printf '\0\0\0\0\1' | dd of=section.dat bs=1 seek=30 conv=notrunc 2>/dev/null
	{ printf '{"type":"mark","text":"' && head -c 1G /dev/zero | tr '\0' x; } | zstd -q >line.zst
	echo '{"type":"switch","cpu":9000,"next_tid":1}' >cpu.jsonl
	for file in cpus.dat section.dat line.zst cpu.jsonl; do
		(ulimit -v 300000 && fails 1 "$file" timeout 30 percept report "$file")
	done
}

@test "times too long to add up are refused, and a window of them is not" {
	year=31557600000000000
	printf '%s\n' '{"ts":0,"type":"switch","cpu":511,"next_tid":1}' \
		"{\"ts\":$year,\"type\":\"switch\",\"cpu\":511,\"next_tid\":0}" >cpus.jsonl
	{ seq -f '{"ts":0,"type":"switch","prev_state":"S","next_tid":%g}' 400 &&
		echo "{\"ts\":$year,\"type\":\"switch\",\"next_tid\":0}"; } >threads.jsonl
	for file in cpus.jsonl threads.jsonl; do
		fails 1 '146 years' percept report "$file"
		equal "$(percept threads "$file" --to 1s --format json | jq '[.tables.threads[].running_ns] | add')" 1000000000
	done
}

# reads TEXT_LINE...: a two-switch story in some dialect. Task 7 runs for 1.5 ms, and blocks.
reads() {
	printf '%s\n' "$@" >a.txt
	percept sql --no-cache --format csv a.txt 'SELECT name, dur, end_state FROM sched JOIN thread USING (utid) WHERE tid = 7 AND dur' 2>/dev/null | tail -n +2
}

IN='sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=a [b]-1 next_pid=7 next_prio=120'
OUT='sched_switch: prev_comm=a [b]-1 prev_pid=7 prev_prio=120 prev_state=D ==> next_comm=swapper/1 next_pid=0 next_prio=120'

@test "the dialects of ftrace text" {
	expected='a [b]-1,1500000,D'
	equal "$(reads '# tracer: nop' "  <idle>-0  [001] d..2. 10.000000: $IN" " a [b]-1-7  [001] d..2. 10.001500: $OUT")" "$expected"
	equal "$(reads "<idle>-0 (-------) [001] d..3 10.000000: $IN"$'\r' "<...>-7 (  7) [001] d..3 10.001500: $OUT"$'\r')" "$expected"
	equal "$(reads 'cpus=2' "mine: <idle>-0 [001] 10.000000000: $IN" ' => schedule' "mine: x: y-7 [001] 10.001500000: $OUT")" "$expected"
	equal "$(reads '<idle>-0 [001] 10.000000: sched_switch: swapper/1:0 [120] R ==> a [b]-1:7 [120]' \
		'x-7 [001] 10.001500: sched_switch: a [b]-1:7 [120] D ==> swapper/1:0 [120]')" "$expected"
	equal "$(reads " swapper     0 [001] 10.000000: sched:$IN" " a [b]-1     7 [001] 10.001500: sched:$OUT")" "$expected"
	raw_in=${IN/state=R ==>/state=0x0} raw_out=${OUT/state=D ==>/state=0x2}
	equal "$(reads "<idle>-0 [001] 10.000000: $raw_in" "x-7 [001] 10.001500: $raw_out")" "$expected"
}

@test "text comes from stdin, gzip and zstd too" {
	reads "<idle>-0 [001] 10.000000: $IN" "x-7 [001] 10.001500: $OUT"
	gzip -c a.txt >a.gz
	zstd -q a.txt -o a.zst
	for file in a.gz a.zst; do
		equal "$(switches "$file") $(switches - <"$file")" '2 2'
	done
	equal "$(flood 1 2 50 | gzip | switches -)" 50
}

@test "losses and unreadable lines are told, with what to record next time" {
	reads "<idle>-0 [001] 10.000000: $IN" 'CPU:1 [LOST 9 EVENTS]' "x-7 [001] 10.001500: $OUT" 'x-7 [001] 10.002: sched_switch: rubbish' \
		'CPU:1 [4 EVENTS DROPPED]' "<idle>-0 [001] 10.003000: $IN"
	warnings=$(percept report a.txt --format json | jq -r '.warnings[]')
	# The line that cannot be read is one more.
	contains "$warnings" '14 events were lost'
	contains "$warnings" 'line 4'
	contains "$warnings" sched_waking
}

@test "JSON Lines: a bad line or version is refused with its number" {
	printf '%s\n' '{"type":"start"}' '{"v":2,"type":"stop"}' >version.jsonl
	printf '%s\n' '{"type":"start"}' '' '{"type":"switch"' >cut.jsonl
	fails 1 'line 2' percept report version.jsonl
	fails 1 'line 3' percept report cut.jsonl
	awk '/^```/ { inside = /jsonl/; next } inside' "$ROOT/docs/jsonl.md" >story.jsonl
	equal "$(query story.jsonl 'SELECT name, running_ns, runnable_ns FROM thread_summary' 2>/dev/null | xargs)" 'make,4000000,0 cc,5000000,1000000'
}

@test "each shared trace has the switches that its list says, and every report works on it" {
	need_shared_traces
	mapfile -t traces < <(awk -F '[|` ]+' '/^\| `/ && $2 !~ /\.pftrace$/ { print $2, $3 }' "$SHARED_TRACES/README.md")
	((${#traces[@]} >= 10))
	for trace in "${traces[@]}"; do
		read -r name expected <<<"$trace"
		equal "$name $(switches "$SHARED_TRACES/$name")" "$name ${expected//,/}"
		percept load "$SHARED_TRACES/$name" -o a.db 2>/dev/null
		for verb in report concurrency processes cpus latency waits why path whatif; do
			output_of percept "$verb" a.db >/dev/null
		done
		percept html a.db -o "$name.html"
		grep -q '</html>' "$name.html"
	done
}

@test "a binary trace and its text have the same timeslices" {
	need_shared_traces
	# The text has microseconds, and so its rows' order.
	rows='SELECT cpu, tid, end_state FROM sched JOIN thread USING (utid) WHERE end_state IS NOT NULL ORDER BY cpu, id'
	equal "$(timeslices "$SHARED_TRACES/report-short-arm64-6cpu-trappy.txt" "${rows/end_state FROM/substr(end_state, 1, 1) FROM}")" \
		"$(timeslices "$SHARED_TRACES/v6-arm64-6cpu-trappy.dat" "${rows/end_state FROM/substr(end_state, 1, 1) FROM}")"
	trace-cmd report -t -R -i "$SHARED_TRACES/v7-x64-4cpu-6.1-forks.dat" >forks.txt
	equal "$(timeslices forks.txt)" "$(timeslices "$SHARED_TRACES/v7-x64-4cpu-6.1-forks.dat")"
}
