#!/usr/bin/env bats
# percept run for an ordinary user, to whom tracefs is closed.
load ../common
load ../kernel/kernel

PARANOID=/proc/sys/kernel/perf_event_paranoid

setup_file() {
	[ -n "${PERCEPT_GUEST:-}" ] || skip 'this changes a sysctl, so it runs only in a guest'
	PARANOID_BEFORE=$(<"$PARANOID")
	export PARANOID_BEFORE
}

teardown_file() {
	[ -z "${PARANOID_BEFORE:-}" ] || echo "$PARANOID_BEFORE" >"$PARANOID"
}

at_paranoia() {
	become_open
	echo "$1" >"$PARANOID"
}

# record_as_user [OPTION]... -- COMMAND...: to a.dat, with the summary in summary.txt.
record_as_user() {
	as_nobody ./percept run -o a.dat "$@" 2>summary.txt 3>&-
}

summary() {
	tr -s ' \n' ' ' <summary.txt
}

# The summary has filled these tables, and sqlite3 starts much sooner than percept does in a guest.
cached() {
	sqlite3 -csv a.dat.db "$1"
}

# Perf lets go of a thread during its exit, so a count lies between the thread's own last reading and its parent's.
# The kernel bills the switch itself to the next thread, and QEMU can stand still there, so times have a wide margin.
@test "a user's threads agree with their own schedstat and getrusage" {
	at_paranoia 2
	record_as_user --profile -code -- sh -c 'taskset -c 0 accounted hogs; accounted sleepers' >kernel.txt
	rows=$(awk '{ gsub(" ", ","); printf "%s(%d,%s)", (NR > 1 ? "," : ""), (NR <= 3), $0 }' kernel.txt)
	both="WITH kernel (is_hog, tid, run, wait, vol, invol, own_run, own_wait, own_vol, own_invol) AS (VALUES $rows),
		both AS (SELECT * FROM kernel JOIN thread USING (tid) JOIN thread_summary USING (utid))"
	cat kernel.txt
	cached "$both SELECT tid, running_ns, runnable_ns, voluntary, involuntary FROM both"
	equal "$(cached "$both SELECT count(*) FROM both
		WHERE voluntary BETWEEN own_vol + 1 AND vol AND involuntary BETWEEN own_invol AND invol AND NOT unknown_ns")" 6
	equal "$(cached "$both SELECT sum(running_ns) BETWEEN 0.7 * sum(own_run) AND 1.3 * sum(run),
		sum(runnable_ns) BETWEEN 0.7 * sum(own_wait) AND 1.3 * sum(wait) FROM both WHERE is_hog")" 1,1
}

@test "a user gets threads, processes and code, and is told what is unknown" {
	at_paranoia 2
	run -3 record_as_user -- sh -c 'pool phases 2 80; exit 3'
	contains "$(summary)" 'wakers and other processes are unknown'
	equal "$(query a.dat "SELECT (SELECT group_concat(name) FROM process), (SELECT exit_code FROM process WHERE upid = command_upid),
		(SELECT cmdline FROM process WHERE name = 'pool'), (SELECT count(*) FROM thread WHERE name GLOB 'worker-[01]'),
		(SELECT total_running_samples > 0 AND total_system_ns IS NULL FROM function_summary WHERE function = 'work'),
		(SELECT verdict FROM verdict), (SELECT count(*) FROM gap), (SELECT count(*) FROM anomaly WHERE name != 'samples_lost') FROM recording")" \
		'"sh,pool",3,pool phases 2 80,4,1,cannot_tell,0,0'
}

@test "a user is told of a set-user-ID program that is hidden, and of switches that were lost" {
	at_paranoia 2
	cp /bin/sh privileged
	chmod 4755 privileged
	mkfifo -m 666 ready
	# shellcheck disable=SC2016 # those shells expand them
	STARTED+=("$(record_as_user --profile -code --buffer-size 32K -- sh -c '
		./privileged -pc "echo \$\$ >ready; exec sleep 600" >&- 2>&- &
		cat ready; kill -STOP $PPID; taskset -c 0 pingpong 1000; kill -CONT $PPID')")
	contains "$(summary)" "The kernel hides pid ${STARTED[0]} "
	contains "$(summary)" 'events were lost'
	equal "$(cached "SELECT unknown_ns > 0, EXISTS (SELECT 1 FROM gap WHERE cpu = 0 AND cause = 'lost_events') FROM scope_summary")" 1,1
}

@test "doctor says what a user can record, and with perf events closed too that is nothing" {
	at_paranoia 2
	run -0 as_nobody ./percept doctor
	contains "$output" 'only their own commands'
	echo 3 >"$PARANOID"
	fails 125 'no permission to trace' as_nobody ./percept run -- true
}
