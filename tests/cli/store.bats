#!/usr/bin/env bats
# load, sql, the cache, and files that are not what they should be.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	story a.jsonl 'make: spawn cc; spawn cc; join' 'cc: work 10ms; sleep 1ms; work 3ms'
}

@test "sql takes a query, a file or stdin, and has its functions" {
	echo 'SELECT median(dur), percentile(dur, 100), duration(max(dur)) FROM sched WHERE dur' >q.sql
	equal "$(query a.jsonl "$(cat q.sql)")" 6500000,10000000,10.0ms
	equal "$(output_of percept sql a.jsonl -f q.sql)" "$(percept sql a.jsonl <q.sql)"
	fails 1 'no such column: speed' percept sql a.jsonl 'SELECT speed FROM sched'
	fails 1 read-only percept sql a.jsonl 'DELETE FROM thread'
}

@test "a derived table is filled even when it is read through USING alone" {
	equal "$(query a.jsonl 'SELECT count(tid) FROM thread JOIN focus_thread USING (utid)')" 3
	equal "$(query a.jsonl 'SELECT hostname FROM "cpu_summary" JOIN recording USING (recording_id) LIMIT 1')" simulator
}

@test "a loaded database works in the sqlite3 shell" {
	percept load a.jsonl -o a.db --full
	equal "$(sqlite3 a.db "SELECT sum(dur) FROM thread_state WHERE state = 'Running'; SELECT sum(dur) FROM critical_path" | xargs)" '26000000 14000000'
	for name in $(sqlite3 a.db "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"); do
		sqlite3 a.db "SELECT * FROM $name" >/dev/null
	done
}

@test "the cache is as private as its file, and is rebuilt when stale" {
	chmod 600 a.jsonl
	percept report a.jsonl
	equal "$(stat -c %a a.jsonl.db)" 600
	story a.jsonl 'other: work 1ms'
	equal "$(query a.jsonl 'SELECT command FROM recording')" other
	echo damaged >a.jsonl.db
	equal "$(query a.jsonl 'SELECT command FROM recording')" other
}

@test "recordings sit side by side, and reports choose one" {
	story b.jsonl 'other: work 5ms'
	sed -i s/simulator/far/ b.jsonl
	percept load a.jsonl b.jsonl -o all.db
	equal "$(query all.db 'SELECT hostname, count(DISTINCT utid), start_unix_ns > 0 FROM recording JOIN thread USING (recording_id) GROUP BY 1' | xargs)" 'far,1,1 simulator,3,1'
	fails 2 --recording percept report all.db
	for verb in why path latency cpus processes; do
		equal "$(output_of percept "$verb" all.db --recording far)" "$(percept "$verb" b.jsonl | sed s/b.jsonl/all.db/)"
	done
	equal "$(report '.threads | length' threads all.db --recording 1)" 3
}

@test "a file that is missing, empty or no trace gets one message, and leaves nothing" {
	: >empty
	seq 100 >numbers
	printf 'PERFILE2\0\0\0\0' >perf.data
	fails 1 'percept run' percept report missing
	fails 1 empty percept report empty
	fails 1 'not a trace' percept load numbers
	fails 1 'ends within its header' percept report perf.data
	sqlite3 foreign.db 'CREATE TABLE t (x)'
	fails 1 percept percept report foreign.db
	equal "$(echo ./*.db*)" ./foreign.db
}

@test "a stranger's database cannot make percept write, hang or crash" {
	percept load a.jsonl -o good.db
	for damage in 'UPDATE _chunk SET data = randomblob(300)' 'UPDATE _extent SET utid_limit = 1e12' 'UPDATE _extent SET cpu_limit = 0, upid_limit = 1' \
		'UPDATE process SET parent_upid = upid' 'UPDATE thread SET upid = -5, utid = utid + 1e9' 'UPDATE recording SET end_ts = -1' \
		'DROP TABLE thread; CREATE VIEW thread AS WITH RECURSIVE n (utid) AS (SELECT 1 UNION ALL SELECT utid FROM n) SELECT * FROM n' \
		"CREATE TRIGGER t AFTER INSERT ON _derived BEGIN DELETE FROM process; END" 'PRAGMA user_version = 99'; do
		cp good.db bad.db
		sqlite3 bad.db "DELETE FROM _derived WHERE name = 'findings'; $damage"
		for verb in report processes path 'threads --from 1ms' 'html -o page'; do
			# shellcheck disable=SC2086 # a verb may have options
			run timeout 60 percept $verb bad.db
			echo "$damage; $verb: status $status"
			[[ ($status = 0 && (-n $output || -s page)) || ($status = 1 && $output == *percept:*) ]]
			rm -f page
		done
	done
}

@test "every released format still opens, whole" {
	for file in "$ROOT"/tests/fixtures/*.{dat,part,db}; do
		cp "$file" fixture
		rm -f fixture.db
		equal "$(query fixture "SELECT (SELECT count(*) FROM sched), (SELECT sum(running_ns) FROM thread_summary), (SELECT count(*) FROM call),
			(SELECT count(*) FROM wait WHERE site IS NOT NULL), (SELECT group_concat(cmdline, ';') FROM process WHERE in_scope)" 2>/dev/null)" \
			"$(cat "$file.expected")"
		output_of percept why fixture --recording 1
	done
}

@test "the released recording of stacks has its names, without its program" {
	cp "$ROOT/tests/fixtures/code-1.dat" a.dat
	equal "$(query a.dat "SELECT DISTINCT function, file, name FROM sample JOIN stack USING (stack_id) JOIN wait_object USING (object_id)
		WHERE name GLOB '[ct]*' ORDER BY name" | xargs)" \
		'take_lock,/percept/tests/workloads/coded.c,cache_lock take_lock,/percept/tests/workloads/coded.c,table+0x40'
}

@test "docs/schema.md is what the schema says" {
	percept sql --schema | "$ROOT/tools/schema-doc.sh" | diff - "$ROOT/docs/schema.md"
}

@test "a second thread changes no result" {
	flood 8 50 200000 >a.dat
	one=$(taskset -cp $$ | sed 's/.*: //; s/[,-].*//')
	for verb in report why threads latency waits; do
		equal "$(output_of percept $verb a.dat --no-cache --format json)" \
			"$(output_of taskset -c "$one" percept $verb a.dat --no-cache --format json)"
	done
	equal "$(query a.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")" 200000
}
