#!/usr/bin/env bats
# Databases that another release made. tests/fixtures/README.md says where they come from.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	install -m 644 "$ROOT"/tests/fixtures/*.jsonl .
	install -m 644 "$ROOT/tests/fixtures/database-1-pair.db" old.db
	percept load build.jsonl server.jsonl -o new.db --full

	# In aged.db, other versions of `summary` and `findings` have other columns and wrong rows.
	# A derivation that is gone has left a table.
	cp new.db aged.db
	sqlite3 aged.db "UPDATE _definition SET version = -1 WHERE derivation IN ('summary', 'findings');
		ALTER TABLE thread_summary RENAME COLUMN running_ns TO busy_ns; DELETE FROM scope_summary; DELETE FROM finding;
		CREATE TABLE relic (x); INSERT INTO _definition VALUES ('relic', 'relic', 0); INSERT INTO _derived VALUES ('relic')"
}

# contents COMMAND...: each public table and view of today's schema, as that command prints it.
contents() {
	sqlite3 new.db "SELECT 'SELECT ''' || name || '''; SELECT * FROM ' || name || ';' FROM sqlite_schema
		WHERE type != 'index' AND name NOT GLOB '_*' ORDER BY name" | output_of "$@"
}

layout() {
	sqlite3 "$1" 'PRAGMA user_version; PRAGMA integrity_check; SELECT type, name FROM sqlite_schema ORDER BY name;
		SELECT * FROM _definition ORDER BY name; SELECT * FROM _derived ORDER BY name'
}

@test "a writable database is upgraded to what a load would make today" {
	for file in old.db aged.db; do
		equal "$(query $file 'SELECT count(*) FROM recording')" 2
		equal "$(layout $file)" "$(layout new.db)"
		equal "$(contents sqlite3 $file)" "$(contents sqlite3 new.db)"
	done
}

@test "a database that is up to date is not written again" {
	output_of percept why old.db --recording 1
	cp old.db once.db
	output_of percept why old.db --recording 1
	cmp old.db once.db
}

@test "an upgrade keeps the user's own tables and views" {
	for file in old.db aged.db; do
		sqlite3 $file "CREATE TABLE notes (text); INSERT INTO notes VALUES ('slow on Mondays');
			CREATE VIEW mine AS SELECT count(*) FROM scope_summary"
		equal "$(query $file 'SELECT * FROM notes, mine')" 'slow on Mondays,2'
		equal "$(sqlite3 $file 'PRAGMA user_version; SELECT * FROM notes, mine' | xargs)" '5 slow on Mondays|2'
	done
}

@test "a read-only database gives today's answers, and stays as it is" {
	for file in old.db aged.db; do
		chmod 444 $file
		cp $file before
		equal "$(contents percept sql --format csv $file)" "$(contents percept sql --format csv new.db)"
		equal "$(report . why $file --recording 2 --from 1ms)" "$(report . why new.db --recording 2 --from 1ms)"
		cmp $file before
		rm -f before
	done
}

@test "a user's table that has one of today's names is never dropped" {
	sqlite3 aged.db "DELETE FROM _definition WHERE name = 'scope_summary'; DROP TABLE scope_summary;
		CREATE TABLE scope_summary (mine); INSERT INTO scope_summary VALUES (42)"
	cp aged.db before
	equal "$(contents percept sql --format csv aged.db)" "$(contents percept sql --format csv new.db)"
	equal "$(query aged.db 'SELECT mine FROM main.scope_summary')" 42
	cmp aged.db before
}

@test "several processes can upgrade one database at once" {
	pids=()
	for i in 1 2 3 4; do
		query old.db 'SELECT sum(running_ns) FROM thread_summary' >"answer$i" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	equal "$(sort -u answer?)" 76000000
	equal "$(layout old.db)" "$(layout new.db)"
}

@test "a database that merely has a cache's name is left alone" {
	cp old.db build.jsonl.db
	TMPDIR=$PWD output_of percept report build.jsonl
	cmp old.db build.jsonl.db
}

@test "a database of a newer format is refused, and stays as it is" {
	sqlite3 new.db 'PRAGMA user_version = 6'
	cp new.db before
	fails 1 'made by a newer percept, in format 6; this one reads up to format 5' percept report new.db
	cmp new.db before
}
