#!/usr/bin/env bats
# Whom the page names. tests/browser/ has what it shows.
load ../common

NOTICE='names every process'

@test "a whole machine's page names every process, and percept says so" {
	story all.jsonl 'machine 50ms' 'cpus 1' 'server: work 9s' 'outside private-backup: work 9s'
	story one.jsonl 'attach 50ms' 'cpus 1' 'server: work 9s' 'outside private-backup: work 9s'
	run -0 percept html all.jsonl -o page.html
	contains "$output" "$NOTICE"
	grep -q private-backup page.html
	run -0 percept html one.jsonl --baseline all.jsonl -o page.html
	contains "$output" "$NOTICE"
	for arguments in 'all.jsonl --select server' 'one.jsonl --baseline all.jsonl --select server' one.jsonl; do
		# shellcheck disable=SC2086 # several words
		run -0 percept html $arguments -o page.html
		lacks "$output" "$NOTICE"
		lacks "$(cat page.html)" private-backup
	done
}

@test "neither a warning nor a mark on the page quotes an outsider" {
	cat >trace.txt <<-END
		  server-10 [000] d..2 1.000000: sched_switch: prev_comm=server prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=private-backup next_pid=20 next_prio=120
		  private-backup-20 [000] .... 1.000500: tracing_mark_write: private-backup begins
		  private-backup-20 [000] d..2 1.001000: sched_switch: prev_comm=private-ba
		  private-backup-20 [000] d..2 1.002000: sched_switch: prev_comm=private-backup prev_pid=20 prev_prio=120 prev_state=S ==> next_comm=server next_pid=10 next_prio=120
		  server-10 [000] .... 1.003000: tracing_mark_write: served
	END
	contains "$(query trace.txt 'SELECT text FROM warning')" private-backup
	contains "$(query trace.txt 'SELECT text FROM marker')" private-backup
	percept html trace.txt --select server -o page.html
	grep -q 'could not be read' page.html
	grep -q '"served"' page.html
	run -1 grep -c private-backup page.html
}
