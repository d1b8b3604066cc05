#!/usr/bin/env bats
# Who may record, who owns what, and who is left alone.
load ../common
load kernel

under_sudo() {
	SUDO_UID=65534 SUDO_GID=65534 ours "$@"
}

@test "without permission there is one message, and doctor has the fix" {
	become_open
	as_nobody test -w /sys/kernel/tracing/instances && skip 'everyone may trace here'
	fails 125 sudo no_perf setpriv --reuid 65534 --regid 65534 --clear-groups ./percept run -- true
	for option in --spans --all-argv --ring=1M --profile=stacks --func=./percept:main; do
		fails 125 sudo as_nobody ./percept run "$option" -- true
	done
	fails 1 sudo as_nobody ./percept start a.dat
	run -1 no_perf setpriv --reuid 65534 --regid 65534 --clear-groups ./percept doctor
	contains "$output" 'Run percept with sudo'
	equal "$(ls)" percept
}

@test "without tracefs a user's command takes marks and snapshots, but no probes" {
	become_open
	as_nobody test -w /sys/kernel/tracing/instances && skip 'everyone may trace here'
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'users have no perf events here'
	as_nobody ./percept run -o a.dat --session "$SESSION" --profile -code -- sh -ec "
		./percept mark --session $SESSION here --data bytes
		./percept snapshot --session $SESSION b.dat
		! ./percept probe --session $SESSION add ./percept:main 2>probe.txt" 3>&-
	contains "$(<probe.txt)" 'probes need tracefs'
	for file in a.dat b.dat; do
		equal "$(query "$file" "SELECT text, CAST(data AS TEXT) FROM marker WHERE kind = 'user'")" here,bytes
	done
}

@test "another user cannot reach the collector" {
	become_open
	ours start a.dat
	fails 1 'not started' as_nobody ./percept stop --session "$SESSION"
	[ -e "/run/percept/$SESSION.lock" ]
	fails 1 'Permission denied' as_nobody cat "/run/percept/$SESSION.lock"
	ours status
}

@test "under sudo the command runs as the invoker, who owns the outputs and can make marks" {
	become_open
	equal "$(under_sudo run -o a.dat -- sh -c "id -u; ./percept mark --session $SESSION mine" 2>/dev/null)" 65534
	equal "$(stat -c %u:%a a.dat a.dat.db | xargs)" '65534:600 65534:600'
	equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'")" mine
	equal "$(under_sudo run -o b.dat --as-root -- id -u 2>/dev/null)" 0
	equal "$(stat -c %u b.dat)" 0
}

@test "root follows no link, and writes nowhere that the invoker could not" {
	become_open
	echo precious >"$BATS_TEST_TMPDIR/target"
	for name in a.dat a.dat.part a.dat.old a.dat.db; do
		as_nobody ln -s "$BATS_TEST_TMPDIR/target" "$name"
	done
	record -- true
	equal "$(cat "$BATS_TEST_TMPDIR/target")" precious
	[ ! -L a.dat ]
	mkdir roots
	fails 125 'Permission denied' under_sudo run -o roots/a.dat -- true
}

@test "another tracer's instance and the top-level buffer are undisturbed" {
	other=/sys/kernel/tracing/instances/percept-test-$$
	state() {
		cat /sys/kernel/tracing/{tracing_on,buffer_size_kb,trace_clock,set_event} "$other"/{tracing_on,set_event}
	}
	mkdir "$other"
	echo sched:sched_process_exec >"$other/set_event"
	before=$(state)
	record -- true || defer_failure 'nothing was recorded' || true
	after=$(state) seen=$(grep -c true "$other/trace") || true
	rmdir "$other"
	equal "$after" "$before"
	((seen > 0))
	equal "$(query a.dat 'SELECT name FROM process WHERE in_scope')" true
}
