#!/usr/bin/env bats
# start, stop, run and mark, as a user meets them.
# shellcheck disable=SC2016 # single quotes are for the inner shells
# shellcheck disable=SC2030,SC2031 # a helper calls run too
load ../common
load kernel

@test "start and stop: the marks are there, the last one too, and tracefs is as it was" {
	ours start a.dat
	pid=$(collector_pid)
	equal "$(ours status --format json | jq -r '[.file, .events > 0, .lost] | @csv')" "\"$PWD/a.dat\",true,0"
	[[ -e a.dat.part && ! -e a.dat ]]
	ours mark $'first\n\e[2J' --data 'a b'
	printf '\0\377' | ours mark last --data -
	ours stop
	equal "$(query a.dat 'SELECT kind, hex(text), hex(data) FROM marker ORDER BY ts' | xargs)" \
		'start,, user,66697273740A1B5B324A,612062 user,6C617374,00FF stop,,'
	equal "$(query a.dat 'SELECT stop_reason, lost_events FROM recording')" stop,0
	equal "$(stat -c %a a.dat a.dat.db | xargs)" '600 600'
	[ ! -e a.dat.part ]
	left_nothing "$pid"
	holds a.dat "NOT in_scope FROM process WHERE pid = $pid"
}

@test "a second start is refused, another session is not, and stop needs a start" {
	fails 1 'not started' ours stop
	fails 1 'not started' ours mark x
	ours start a.dat
	fails 1 "already started: session \"$SESSION\" is recording to $PWD/a.dat" ours start b.dat
	fails 125 '--session NAME' ours run -o b.dat -- true
	fails 125 'another session is recording' percept run --session "$SESSION-b" -o a.dat -- true
	percept run --session "$SESSION-b" -o b.dat -- true
	ours mark later
	ours stop
	fails 1 'not started' ours stop
	equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'")" later
}

# start_racing NAME: what it said goes to NAME.txt, and its status to NAME.status.
start_racing() {
	run ours start "$1.dat"
	echo "$output" >"$1.txt"
	echo "$status" >"$1.status"
}

@test "of two starts that race, one wins" {
	for _ in 1 2 3 4 5; do
		rm -f ./*.dat
		start_racing a &
		first=$!
		start_racing b
		wait "$first"
		equal "$(sort a.status b.status | xargs)" '0 1'
		equal "$(cat a.txt b.txt | grep -c 'already started')" 1
		ours stop
		output_of percept report ./?.dat >/dev/null
		[ -z "$(compgen -G '*.part')" ]
	done
}

@test "a hog that never switches is seen from the start" {
	background taskset -c "$(allowed_cpu 0)" burn 60000
	hog=$!
	background sleep 600
	eventually grep -q sleep "/proc/$!/comm"
	eventually grep -q 'S (sleeping)' "/proc/$!/status"
	ours start a.dat --profile procs --duration 300ms
	eventually has_ended
	holds a.dat "running_ns > 0 AND running_ns + runnable_ns + unknown_ns = r.end_ts - r.start_ts
		FROM recording r, thread_summary JOIN thread USING (utid) WHERE tid = $hog"
	holds a.dat "sleeping_ns = r.end_ts - r.start_ts FROM recording r, thread_summary JOIN thread USING (utid) WHERE tid = $!"
}

@test "run passes on stdin, stdout and the exit status, and prints its summary to stderr" {
	run --separate-stderr -7 ours run -o a.dat -- sh -c 'cat; exit 7' <<<hello
	equal "$output" hello
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" 'exit 7'
	run -143 ours start b.dat -- sh -c 'kill $$'
	equal "$(query b.dat 'SELECT exit_code, exit_signal FROM process WHERE in_scope')" ,15
}

@test "a server's summary comes when --duration ends, and its exit status when it does" {
	background "$PERCEPT" run --session "$SESSION" -o a.dat --duration 300ms -- \
		sh -c 'trap "exit 7" TERM; while :; do sleep 0.01; done' 2>summary.txt
	eventually grep -q 'the command goes on' summary.txt
	contains "$(cat summary.txt)" HEADROOM
	kill $!
	wait $! || status=$?
	equal "$status" 7
	equal "$(grep -c HEADROOM summary.txt)" 1
}

@test "a server that is interrupted, and exits with 0, is a service" {
	background "$PERCEPT" run --session "$SESSION" -o a.dat -- \
		sh -c 'trap "exit 0" TERM; touch ready; while :; do sleep 0.01; done' 2>summary.txt
	eventually test -e ready
	kill $!
	wait $!
	contains "$(cat summary.txt)" HEADROOM
	equal "$(query a.dat 'SELECT subject FROM verdict')" service
}

@test "the command inherits no descriptor, priority, limit or signal mask" {
	show='ls /proc/$$/fd; cut -d " " -f 19,40,41 /proc/$$/stat; ulimit -n; env --list-signal-handling true 2>&1; grep Cpus_a /proc/$$/status'
	ulimit -S -n 500
	equal "$(output_of nice -n 3 percept run --session "$SESSION" -o a.dat -- sh -c "$show" 2>/dev/null 3>&-)" "$(output_of nice -n 3 sh -c "$show" 3>&-)"
}

@test "a command that cannot run leaves the earlier recording alone" {
	record -- true
	cp a.dat first.dat
	touch plain
	fails 127 'command not found' ours run -o a.dat -- no-such-command
	fails 126 'Permission denied' ours run -o a.dat -- ./plain
	fails 125 'cannot write missing/a.dat' ours run -o missing/a.dat -- true
	fails 1 'cannot write missing/a.dat' ours start missing/a.dat
	cmp a.dat first.dat
	[[ ! -e a.dat.part && ! -e a.dat.old ]]
	record -- true
	cmp a.dat.old first.dat
}

@test "a signal to run goes to the command, and there is still a report" {
	background "$PERCEPT" run --session "$SESSION" -o a.dat -- sh -c 'touch ready; exec sleep 600' 2>summary.txt
	eventually test -e ready
	kill -TERM $!
	wait $! && status=0 || status=$?
	equal "$status" 143
	contains "$(cat summary.txt)" 'killed by SIGTERM'
}

@test "Ctrl-C on a terminal still gives the report" {
	command -v tmux >/dev/null || skip_unless_ci 'there is no tmux'
	tmux -S socket new-session -d "percept run --session $SESSION -o a.dat -- sh -c 'test -t 0 && touch ready; exec sleep 600' 2>summary.txt" 3>&-
	eventually test -e ready
	tmux -S socket send-keys C-c
	eventually grep -q Next summary.txt
	contains "$(cat summary.txt)" 'killed by SIGINT'
}

@test "arguments are stored for the command's tree alone, and not with --no-argv" {
	background sh -c 'while :; do sleep 0.0123; done'
	record -- sh -c 'sleep 0.2; : tree-secret'
	equal "$(query a.dat "SELECT argv FROM process_exec JOIN process USING (upid) WHERE name = 'sleep' AND in_scope")" '"[""sleep"",""0.2""]"'
	holds a.dat "sum(name = 'sleep') > 0 AND count(cmdline) = 0 FROM process WHERE NOT in_scope"
	record --no-argv -- sh -c 'sleep 0.1; : tree-secret'
	events=$(percept export a.dat --format jsonl)
	contains "$events" sleep
	lacks "$events" tree-secret
}

@test "jobs that differ only in their folder are told apart, and --no-argv drops the folders" {
	mkdir -p pkg/secret-a pkg/secret-b
	# shellcheck disable=SC2016 # for the inner shell
	script='for at in pkg/*; do (cd $at && burn 100); done; cd $at; burn 101; true'
	record -- sh -c "$script"
	equal "$(query a.dat "SELECT label FROM job WHERE label GLOB 'burn*' ORDER BY upid" | tr -d '"')" \
		$'burn 100 (in pkg/secret-a)\nburn 100 (in pkg/secret-b)\nburn 101'
	holds a.dat "count(*) = 2 FROM process_cwd WHERE path = '$(pwd -P)/pkg/secret-b'"
	holds a.dat 'count(*) = 0 FROM process_cwd JOIN process USING (upid) WHERE NOT in_scope AND NOT is_self'
	percept export a.dat --format jsonl >a.jsonl
	holds a.jsonl "count(*) = 1 FROM process WHERE label = 'burn 100 (in pkg/secret-a)'"
	for format in jsonl chrome otlp folded; do
		lacks "$(output_of percept export a.dat --format $format --no-argv)" secret-
	done
	lacks "$(output_of percept export a.dat --format jsonl --no-argv)" "$PWD"
	record --no-argv -- sh -c "$script"
	holds a.dat "count(*) = 0 FROM (SELECT 1 FROM process_cwd UNION SELECT 1 FROM recording_fact WHERE key = 'cwd')"
}

@test "with --no-argv, only the command's own execs wake a listener" {
	# shellcheck disable=SC2016 # for the inner shell
	record --no-argv -- sh -c 'sleep 0.1; spawn 300 -1 -1; exec taskset -c "$0" sleep 0.3' "$(allowed_cpu 0)"
	holds a.dat "count(*) < 150 FROM sched JOIN thread USING (utid) JOIN process USING (upid)
		WHERE thread.name = 'percept-exec' AND is_self"
	equal "$(query a.dat 'SELECT cpu FROM cpu WHERE usable')" "$(allowed_cpu 0)"
	holds a.dat "count(*) = 300 FROM process WHERE name = 'exe' AND in_scope AND exit_code = 0"
}

@test "the recording can go to stdout" {
	ours run -o - -- echo hello >a.dat 2>said.txt
	contains "$(cat said.txt)" hello
	equal "$(query a.dat 'SELECT command FROM recording')" 'echo hello'
	equal "$(ours start - --duration 100ms | query - 'SELECT stop_reason FROM recording')" duration
}

@test "a list of profiles replaces the default, and an unknown word is refused" {
	record --profile block,scheduler -- true
	equal "$(query a.dat "SELECT value FROM recording_fact WHERE key = 'profile'")" '"procs,block,scheduler"'
	fails 2 'no word "stack"' ours run --profile io,stack -- true
}

@test "--pid scopes a running process and its later children" {
	background sh -c 'while :; do sleep 0.02; done'
	ours start a.dat --pid $! --duration 300ms
	eventually has_ended
	equal "$(query a.dat "SELECT count(*) > 2, sum(name NOT IN ('sh', 'sleep')), count(cmdline) FROM process WHERE in_scope")" 1,0,0
	fails 1 'no process 4194303' ours start b.dat --pid 4194303
}

@test "--cgroup scopes its members, with their quota and throttling" {
	make_cgroup 20000
	background sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec burn 60000"
	eventually grep -q burn "/proc/$!/comm"
	ours start a.dat --cgroup "$CGROUP" --duration 700ms
	eventually has_ended
	equal "$(query a.dat 'SELECT pid FROM process WHERE in_scope')" $!
	equal "$(query a.dat "SELECT value FROM recording_fact WHERE key GLOB 'cpu_*' ORDER BY key" | xargs)" '100000000 20000000'
	holds a.dat 'sum(throttled_ns) > 1e8 FROM cgroup_throttle'
}

@test "in a pid namespace the command's tree is found, with its statuses" {
	need_root
	unshare --pid --fork --mount-proc percept run --session "$SESSION" -o a.dat -- sh -c 'spawn 5 1 3; true' 2>summary.txt 3>&-
	contains "$(cat summary.txt)" 'pid namespace'
	equal "$(query a.dat 'SELECT count(*), sum(exit_code), sum(exit_signal) FROM process WHERE in_scope')" 7,1,15
	holds a.dat "count(*) >= 1 FROM process WHERE cmdline = 'sh -c spawn 5 1 3; true'"
	# There, /proc is the host's.
	fails 1 'pid namespace' unshare --pid --fork percept start a.dat --session "$SESSION" --pid 1
}

@test "doctor says that this user can record" {
	equal "$(report '.checks[] | select(.check == "tracefs" or .check == "procs") | .works' doctor | xargs)" '1 1'
}
