#!/usr/bin/env bats
# Reading Perfetto's traces, which protoc encodes, and JSON traces, which jq does.
load ../common

ANDROID=$ROOT/tests/fixtures/android.textproto
RECORDING=$ROOT/tests/fixtures/recording-1.dat
RUNS='SELECT cpu, ts, dur, tid, end_state FROM sched JOIN thread USING (utid) ORDER BY cpu, ts'

encode() {
	protoc --encode Trace -I "$BATS_TEST_DIRNAME" perfetto.proto >"$1"
}

rows() {
	query "$@" 2>/dev/null | paste -sd ' '
}

# switch TS PREV STATE NEXT
switch() {
	echo "event { timestamp: $1 pid: $2 sched_switch { prev_pid: $2 prev_state: $3 next_pid: $4 next_comm: \"t$4\" } }"
}

# bundle CPU FIELDS...
bundle() {
	echo "packet { ftrace_events { cpu: $1 ${*:2} } }"
}

# packed FIELD: a packet that holds stdin in that field.
packed() {
	echo "packet { $1: \"$(od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')\" }"
}

@test "a real trace has the totals that Perfetto reads from it, and every report works on it" {
	need_shared_traces
	percept load "$SHARED_TRACES/perfetto-x64-4cpu-6.12-compact.pftrace" -o a.db
	equal "$(rows a.db 'SELECT tid, sum(dur), count(*) FROM sched JOIN thread USING (utid) WHERE tid IN (184, 188, 189) GROUP BY tid')" \
		'184,704085926,4 188,704584289,2 189,310871484,402'
	# Perfetto makes no slice of the first compact switch of each of the 4 CPUs.
	equal "$(rows a.db "SELECT count - 4 FROM event_count WHERE name = 'sched_switch'")" 1401
	equal "$(rows a.db 'SELECT (SELECT count(*) FROM gap), (SELECT count(*) FROM anomaly)')" 0,0
	contains "$(percept why a.db --select 180)" '"work phases [narrow]" ran alone'
	for verb in report threads concurrency processes cpus latency waits why path whatif; do
		output_of percept "$verb" a.db >/dev/null
	done
	percept html a.db -o a.html
	grep -q '</html>' a.html
}

@test "an Android trace gives runs, waits, calls, and each process's last arguments" {
	encode a.pftrace <"$ANDROID"
	equal "$(rows a.pftrace "$RUNS")" '0,1000,2000,10,S 0,3000,7000,20,S 1,4500,1500,21,D 1,8000,1000,21,S'
	equal "$(rows a.pftrace 'SELECT runnable_ns, io_ns FROM thread_summary JOIN thread USING (utid) WHERE tid = 21')" 1000,1500
	equal "$(rows a.pftrace 'SELECT tid, p.pid, cmdline FROM thread JOIN process p USING (upid) ORDER BY tid')" '10,10,zygote64 20,20,com.app -v 21,20,com.app -v'
	equal "$(rows a.pftrace 'SELECT ts, dur FROM call')" 5000,3500
	equal "$(rows a.pftrace 'SELECT kernel, start_unix_ns, lost_events FROM recording')" 5.10.66-android12,9001000,0
	percept export a.pftrace --format jsonl -o a.jsonl
	equal "$(jq -c 'select(.type == "block_complete") | [.major, .minor, .sectors]' a.jsonl)" '[8,1,16]'
	equal "$(jq -c 'select(.type == "migrate") | [.target_tid, .from_cpu, .to_cpu]' a.jsonl)" '[21,0,1]'
}

@test "a CPU is unknown before its first compact switch, also when read back from JSON Lines" {
	sed 's/switch_timestamp: \[1000, 3500/switch_timestamp: [1700, 2800/' "$ANDROID" | encode a.pftrace
	percept export a.pftrace --format jsonl -o a.jsonl
	for file in a.pftrace a.jsonl; do
		equal "$(report '[.cpus[].unknown_ns]' cpus "$file" | xargs | tr -d ' ')" '[0,700]'
		equal "$(rows "$file" 'SELECT (SELECT count(*) FROM gap), (SELECT count(*) FROM anomaly)')" 0,0
	done
}

@test "compressed packets, a gzipped file, a pipe and doubled bundles give the same runs" {
	encode a.pftrace <"$ANDROID"
	python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))' <a.pftrace | packed compressed_packets | encode deflate.pftrace
	zstd -c a.pftrace | packed zstd_compressed_packets | encode zstd.pftrace
	gzip -k a.pftrace
	grep -v ' event { timestamp: [24]000' "$ANDROID" | encode second
	cat a.pftrace second >doubled.pftrace
	for file in deflate.pftrace zstd.pftrace a.pftrace.gz doubled.pftrace -; do
		equal "$file $(rows "$file" "$RUNS" < <(cat a.pftrace))" "$file $(rows a.pftrace "$RUNS")"
	done
}

@test "our own export reads back with the recording's CPU time, queue time and wakers" {
	percept export "$RECORDING" --no-cache --format perfetto -o a.pftrace
	cp "$RECORDING" a.dat
	totals='[.threads[] | select(.running_ns > 0) | [.tid, .pid, .running_ns, .runnable_ns]] | sort'
	equal "$(report "$totals" threads a.pftrace)" "$(report "$totals" threads a.dat --all)"
	wakers='SELECT w.ts, t.tid, k.tid FROM wakeup w JOIN thread t USING (utid) JOIN thread k ON k.utid = waker_utid ORDER BY 1, 2'
	equal "$(rows a.pftrace "$wakers")" "$(rows a.dat "$wakers")"
	equal "$(rows a.pftrace 'SELECT count(*) FROM anomaly')" 0
}

@test "a trace as scxtop writes it: raw states, the woken thread as the pid, and threads in tracks" {
	{
		echo 'packet { process_tree { processes { pid: 5 cmdline: "game" } } }'
		echo 'packet { track_descriptor { thread { pid: 5 tid: 6 } } }'
		bundle 0 "$(switch 100 0 0 5; switch 200 5 8193 7; switch 400 7 1026 5; switch 500 5 258 6; switch 600 6 128 0)" \
			'event { timestamp: 300 pid: 5 sched_waking { pid: 5 target_cpu: 0 } }'
	} | encode a.pftrace
	equal "$(rows a.pftrace "$RUNS")" '0,100,100,5,S 0,200,200,7,I 0,400,100,5,D 0,500,100,6,X'
	equal "$(rows a.pftrace 'SELECT tid, cmdline FROM thread JOIN process USING (upid) WHERE cmdline NOTNULL ORDER BY tid')" '5,game 6,game'
	equal "$(rows a.pftrace 'SELECT count(*) FROM gap')" 0
}

@test "a compact wake-up within a timer's events is the timer's, and one after them an interrupt's" {
	timer() { echo "event { timestamp: $1 pid: 0 generic { event_name: \"hrtimer_expire_$2\" } }"; }
	bundle 0 "$(switch 100 5 1 6; switch 200 6 1 0; timer 300 entry; timer 500 exit; switch 700 0 0 5)" \
		'compact_sched { intern_table: "t" waking_timestamp: [400, 200] waking_pid: [5, 6] waking_target_cpu: [0, 0]
		waking_comm_index: [0, 0] waking_common_flags: [9, 9] }' | encode a.pftrace
	equal "$(report '[.sources[] | [.source, .total_ns]] | sort' waits a.pftrace | xargs | tr -d ' ')" '[[irq,400],[timer,300]]'
}

@test "task states follow the kernel's release" {
	for expected in '4.9.1 X' '5.4.0 P'; do
		{
			echo "packet { system_info { utsname { release: \"${expected% *}\" } } }"
			bundle 0 "$(switch 100 0 0 5; switch 200 5 64 0)"
		} | encode a.pftrace
		equal "$(rows a.pftrace "$RUNS")" "0,100,100,5,${expected#* }"
		rm a.pftrace*
	done
}

@test "a pid that is used again has the arguments of each life, on the clock of the events" {
	{
		bundle 0 'ftrace_clock: 2 ftrace_timestamp: 1 boot_timestamp: 10001' "$(switch 100 0 0 5; switch 300 5 32 9; switch 500 9 1 5; switch 900 5 1 0)" \
			'event { timestamp: 250 pid: 5 sched_process_exit { pid: 5 } } event { timestamp: 400 pid: 9 task_newtask { pid: 5 } }' \
			'event { timestamp: 600 pid: 5 sched_process_exec { filename: "/bin/ls" pid: 5 old_pid: 5 } }'
		echo 'packet { timestamp: 10700 process_tree { processes { pid: 5 cmdline: ["ls", "-l"] } } }'
		echo 'packet { timestamp: 10200 process_tree { processes { pid: 5 ppid: 9 cmdline: "old" } processes { pid: 9 cmdline: "sh" } } }'
	} | encode a.pftrace
	equal "$(rows a.pftrace 'SELECT p.cmdline, q.cmdline FROM process p JOIN process q ON q.upid = p.parent_upid ORDER BY p.upid')" 'old,sh ls -l,sh'
}

# has_gaps EXPECTED FIELDS PACKET: CPU 1 has two bundles, and the second has FIELDS.
has_gaps() {
	{
		bundle 0 "$(switch 100 0 0 5; switch 900 5 1 0)"
		bundle 1 "$(switch 200 0 0 6; switch 300 6 1 7)"
		echo "packet { $3 }"
		bundle 1 "$2" "$(switch 600 7 1 6; switch 700 6 1 8)"
	} | encode a.pftrace
	equal "$(rows a.pftrace "SELECT count(*) || ':' || coalesce(group_concat(ts || '+' || dur), '') FROM gap WHERE cpu = 1" | tr -d '"')" "$1"
	rm a.pftrace*
}

@test "each kind of loss is a gap" {
	has_gaps 0: '' ''
	has_gaps 1:300+300 'lost_events: true' ''
	has_gaps 0: 'previous_bundle_end_timestamp: 300' ''
	has_gaps 1:300+300 'previous_bundle_end_timestamp: 450' ''
	has_gaps 1:300+300 '' 'previous_packet_dropped: true ftrace_events { cpu: 0 }'
	has_gaps 1:100+100 '' 'trace_stats { buffer_stats { chunks_overwritten: 1 } }'
	has_gaps 1:700+200 '' 'trace_stats { buffer_stats { chunks_discarded: 1 } }'
	has_gaps 1:300+300 '' 'compressed_packets: "not deflate"'
	has_gaps 1:300+300 'event { pid: 7 }' ''
	has_gaps 1:700+200 'compact_sched { switch_timestamp: 650 }' ''
}

@test "a file that is cut short is read up to there, with a warning" {
	{ bundle 0 "$(switch 100 0 0 5; switch 900 5 1 0)" && bundle 1 "$(switch 200 0 0 6)"; } | encode a.pftrace
	size=$(wc -c <a.pftrace)
	bundle 1 "$(switch 300 6 1 0)" | encode rest
	head -c 9 rest >>a.pftrace
	contains "$(percept threads a.pftrace 2>&1)" "cut short or damaged at byte $size"
	equal "$(rows a.pftrace 'SELECT running_ns, unknown_ns FROM thread_summary JOIN thread USING (utid) WHERE tid = 6')" 0,700
}

@test "a trace that cannot be used is refused, with the remedy" {
	echo 'packet { timestamp: 1 track_event { name: "a" } }' | encode app.pftrace
	fails 1 'the data source linux.ftrace' percept report app.pftrace
	{ bundle 0 "$(switch 100 0 0 5)" && echo "packet { machine_id: 7 ftrace_events { $(switch 100 0 0 5) } }"; } | encode two.pftrace
	fails 1 'several machines' percept report two.pftrace
	head -c 12 two.pftrace >cut.pftrace
	fails 1 'cut short, and none' percept report cut.pftrace
	printf '\n\xff\xff\xff\xff\x07\x01' >huge.pftrace
	fails 1 'over the limit of 256 MB' percept report huge.pftrace
}

@test "a JSON trace has the runs of the text in its systemTraceEvents" {
	trace-cmd report -N -t -i "$RECORDING" >a.txt 2>/dev/null
	jq -Rs '{ traceEvents: [range(9000) | { name: "\"systemTraceEvents\":", args: { systemTraceEvents: "" } }], systemTraceEvents: ., metadata: {} }' a.txt >last.json
	jq -Rsc '{ systemTraceEvents: ., traceEvents: [] }' a.txt | gzip >first.json.gz
	for file in last.json first.json.gz; do
		equal "$(rows "$file" "$RUNS")" "$(rows a.txt "$RUNS")"
	done
	head -c -500 last.json >cut.json
	fails 1 'cut short, within its systemTraceEvents' percept report cut.json
	jq 'del(.systemTraceEvents)' last.json >none.json
	fails 1 'no ftrace text in its systemTraceEvents' percept report none.json
}
