#!/usr/bin/env bats
# The everyday reports, on a story worked out on paper. On two CPUs, in milliseconds:
#
#	make    0-10 runs, and waits to 110
#	cc a.c  10-50 runs, 50-70 disk, 70-80 runs; exits with 1
#	cc b.c  10-30 runs, 30-60 sleeps, 60-110 runs
load ../common

VERBS=(report concurrency processes threads cpus cgroups latency waits stolen events why path whatif calls allocs)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	story a.jsonl 'make: work 10ms; spawn cc a; spawn cc b; join' 'cc a.c: work 40ms; mark half; disk 20ms; work 10ms; exit 1' \
		'cc b.c: work 20ms; sleep 30ms; enter f; work 50ms; leave f'
}

@test "report" {
	run -0 percept report a.jsonl
	equal "${lines[0]}" 'make   exit 0   wall 110ms   cpu 130ms   2 CPUs   3 processes   no events lost'
	contains "$output" 'cc a.c (exit 1)'
}

@test "concurrency, with and without I/O" {
	equal "$(report '.levels[] | [.active, .dur / 1e6]' concurrency a.jsonl | xargs)" '[0,10] [1,70] [2,30]'
	equal "$(report '.levels[] | [.active, .dur / 1e6]' concurrency a.jsonl --with-io | xargs)" '[1,70] [2,40]'
	equal "$(report '.summary[0] | [.peak_running, (.mean_running * 110 | round)]' concurrency a.jsonl)" '[2,130]'
	equal "$(percept concurrency a.jsonl --select cc | grep -c '^10[12] cc [ab].c')" 2
}

@test "processes: the tree, time alone, failures and programs" {
	equal "$(report '.processes[] | [.command, .depth, .subtree_running_ns / 1e6, .alone_ns / 1e6]' processes a.jsonl | xargs -0 | tr '\n' ' ')" \
		'["make",0,130,10] ["cc a.c",1,50,20] ["cc b.c",1,70,40]  '
	equal "$(report '.processes[].command' processes a.jsonl --failed)" 'cc a.c'
	equal "$(report '.programs[0] | [.program, .count, .failed]' processes a.jsonl --by program)" '["cc",2,1]'
}

@test "like siblings fold, with their children, and a failure stands apart" {
	story b.jsonl 'make: repeat 50; spawn gcc ok; end; spawn gcc bad; join' 'gcc ok: spawn cc1; join' 'gcc bad: exit -9' 'cc1: work 1ms'
	run -0 percept processes b.jsonl
	equal "${#lines[@]}" 5
	contains "$output" '  50 x cc1'
	contains "$output" 'killed by SIGKILL'
	equal "$(percept processes b.jsonl --expand | wc -l)" 103
}

@test "threads, cpus and waits" {
	equal "$(report '.threads[1] | [.thread, .running_ns, .io_ns, .voluntary]' threads a.jsonl)" '["cc a.c",50000000,20000000,2]'
	equal "$(report '[([.cpus[].busy_ns] | add), ([.cpus[].idle_ns] | add)]' cpus a.jsonl)" '[130000000,90000000]'
	equal "$(report '.sources[] | [.source, .total_ns / 1e6, .count]' waits a.jsonl | xargs)" '[task,100,1] [timer,30,1] [disk,20,1]'
	equal "$(report '.wakers[-1] | [.thread, .waker]' waits a.jsonl)" '["make","cc b.c"]'
}

@test "latency: the worst delay names the hog, and percentiles are within 1%" {
	story b.jsonl 'cpus 1' 'tick: repeat 50; sleep 1ms; work 100us; end' 'outside hog: work 9s'
	equal "$(report '.worst[0] | [.dur, .culprit, .held_ns, .wake_source, .waker_utid]' latency b.jsonl --worst 1)" '[3000000,"hog",3000000,"timer",null]'
	equal "$(report '.overall[0] | [.kind, .count, (.p50_ns / 3e6 - 1 | fabs < 0.01)]' latency b.jsonl)" '["wakeup",50,true]'
	equal "$(report '[.intervals[].count]' latency b.jsonl --interval 100ms)" '[25,24,1]'
}

@test "show and events" {
	run -0 percept show a.jsonl '*a.c'
	contains "$output" 'Parent    100 make'
	contains "$output" 'running 50.0ms, queued 0, asleep 0, in I/O 20.0ms'
	equal "$(report '.woke[].thread' show a.jsonl 102)" make
	equal "$(report '.events[] | [.time_ns / 1e6, .tid, .state, .active]' events a.jsonl --from 25ms --to 65ms | xargs)" \
		'[30,102,S,1] [50,101,D,0] [60,102,R,1] [60,102,Running,1]'
}

@test "a window clips exactly, by time or by mark" {
	equal "$(report '[.threads[] | .running_ns / 1e6]' threads a.jsonl --from 25ms --to 75ms)" '[30,20,0]'
	equal "$(report '.summary[0].wall_ns' report a.jsonl --from half)" 60000000
	equal "$(query a.jsonl 'SELECT running_ns FROM scope_summary')" 130000000
}

@test "a selection or a window that matches nothing says what is there" {
	fails 1 make percept threads a.jsonl --select rustc
	fails 1 110ms percept threads a.jsonl --from 5s
	fails 2 half percept threads a.jsonl --from quarter
	fails 2 running_ns percept threads a.jsonl --sort speed
}

@test "every report has the three formats, and SQL that runs" {
	for verb in "${VERBS[@]}"; do
		equal "$(percept "$verb" a.jsonl --format json --limit 1 | jq -c '[.version, .warnings, (.tables | length > 0)]')" '[1,[],true]'
		output_of percept "$verb" a.jsonl --format csv >out.csv
		sqlite3 :memory: '.import --csv out.csv t' 'SELECT count(*) FROM t'
		output_of percept "$verb" a.jsonl --show-sql >shown.sql
		output_of percept sql a.jsonl <shown.sql >/dev/null
	done
}

@test "text fits the terminal, in ASCII where it must" {
	for verb in "${VERBS[@]}"; do
		COLUMNS=72 output_of percept "$verb" a.jsonl >narrow.txt
		(($(wc -L <narrow.txt) <= 72))
		LC_ALL=C output_of percept "$verb" a.jsonl >ascii.txt
		equal "$(LC_ALL=C tr -d '\n -~' <ascii.txt)" ''
	done
}

@test "hostile names stay text" {
	story b.jsonl $'=cmd()\e[2J "x",\'y\': work 50ms; spawn -1; join' $'-1+1\e]0;t\a: enter \e[1m; work 50ms; leave \e[1m'
	for verb in "${VERBS[@]}"; do
		run -0 percept "$verb" b.jsonl
		lacks "$output" $'\e'
		lacks "$output" $'\a'
	done
	contains "$(percept threads b.jsonl)" '=cmd()'
	equal "$(percept threads b.jsonl --format csv | grep -c ",\"\?'[=-]")" 2
}

@test "every report works on a recording with nothing in it" {
	echo '{"type":"start"}' >empty.jsonl
	for verb in "${VERBS[@]}"; do
		run -0 percept "$verb" empty.jsonl
		contains "$output" 'no sched_switch events'
		equal "$verb $(report type "$verb" empty.jsonl)" "$verb object"
	done
	percept html empty.jsonl -o empty.html
	grep -q '</html>' empty.html
}

@test "each query of docs/queries.md runs, and has rows" {
	story b.jsonl 'make: mark go; spawn cc; spawn cc; spawn cc; join; spawn ld; join' 'cc: enter f; work 20ms; disk 5ms; leave f' 'ld: work 90ms; exit 1' \
		'outside hog: work 30ms'
	awk '/^```sql/ { file = "query" ++n; next } /^```/ { file = "" } file { print >file }' "$ROOT/docs/queries.md"
	(($(compgen -G 'query*' | wc -l) >= 12))
	for file in query*; do
		equal "$file $(percept sql b.jsonl -f "$file" --format json | jq 'length > 0')" "$file true"
	done
}
