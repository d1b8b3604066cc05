#!/usr/bin/env bats
# Each export, read back by another parser, against SQL's totals.
load ../common

NAME=$'"q\\\t<é>,'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	story a.jsonl 'make: mark go; spawn cc; spawn cc; spawn cc; spawn "q; join' 'cc a.c: enter f; work 9ms; enter g; disk 5ms; leave g; leave f' \
		"$NAME x: sleep 2ms; work 7ms; exit 3" 'outside hog: work 6ms'
}

teardown() {
	[ -z "${SERVER:-}" ] || { kill "$SERVER" 2>/dev/null && wait "$SERVER"; } || true
	no_deferred_failures
}

@test "jsonl loads back to the same tables" {
	cp "$ROOT/tests/fixtures/recording-1.dat" b.dat
	for file in a.jsonl b.dat; do
		percept export "$file" --format jsonl -o out.jsonl
		equal "$(jq -s -c '[.[0].type, .[-1].type, (map(.seq) == [range(length)]), (map(.ts // empty) | . == sort)]' out.jsonl)" '["session_start","session_end",true,true]'
		for table in process process_exec thread thread_state sched wakeup wait thread_summary marker gap event_count call finding; do
			equal "$table $(query out.jsonl "SELECT * FROM $table")" "$table $(query "$file" "SELECT * FROM $table")"
		done
	done
}

@test "jsonl of a window or a selection has its totals" {
	totals='[.threads[] | [.tid, .running_ns, .runnable_ns, .io_ns]] | sort'
	percept export a.jsonl --format jsonl --from 5ms --to 17ms -o window.jsonl
	equal "$(report "$totals" threads window.jsonl)" "$(report "$totals" threads a.jsonl --from 5ms --to 17ms)"
	percept export a.jsonl --format jsonl --select 102 -o one.jsonl
	equal "$(report "$totals" threads one.jsonl --select 102)" "$(report "$totals" threads a.jsonl --select 102)"
	(($(wc -l <one.jsonl) < $(wc -l <a.jsonl)))
}

@test "perfetto: protoc finds the same CPU time, wake-ups, calls and names" {
	percept export a.jsonl --format perfetto -o a.pftrace
	protoc --decode Trace -I "$BATS_TEST_DIRNAME" perfetto.proto <a.pftrace >a.txt
	run -1 grep -E '^ *[0-9]+[: ]' a.txt
	equal "$(awk '$1 == "timestamp:" { ts = $2 } $1 == "prev_pid:" && $2 { sum += ts } $1 == "next_pid:" && $2 { sum -= ts } END { print sum }' a.txt)" \
		"$(query a.jsonl 'SELECT sum(dur) FROM sched')"
	equal "$(grep -c sched_waking a.txt) $(grep -c SLICE_BEGIN a.txt) $(grep -c INSTANT a.txt)" "$(query a.jsonl 'SELECT count(*) FROM wakeup') 6 1"
	contains "$(cat a.txt)" 'cmdline: "\"q\\\t<\303\251>, x"'
	equal "$(grep -c 'ppid: 100' a.txt)" 4
}

@test "chrome" {
	percept export a.jsonl --format chrome -o a.json
	equal "$(jq '[.traceEvents[] | select(.name == "Running" and .ph == "B").dur] | add * 1000' a.json)" "$(query a.jsonl 'SELECT running_ns FROM scope_summary')"
	equal "$(jq '[.traceEvents[] | select(.cat == "call" and .ph == "B").dur] | add * 1000' a.json)" "$(query a.jsonl 'SELECT sum(dur) FROM call')"
	equal "$(jq -r '[.traceEvents[] | select(.name == "process_name")][-1].args.name' a.json)" "$NAME x"
}

SPANS='[.resourceSpans[].scopeSpans[].spans[] | .attributes |= (map({ key, value: (.value | first(.[])) }) | from_entries)]'

@test "otlp: spans are parented, timed by the wall clock, and failures are errors" {
	TRACEPARENT=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01 percept export a.jsonl --format otlp | jq "$SPANS" >spans.json
	equal "$(jq -c 'INDEX(.spanId) as $all | map([.name, ($all[.parentSpanId].name // .parentSpanId)]) | unique | .[1:]' spans.json)" \
		'[["cc","make"],["f","cc"],["g","f"],["make","b7ad6b7169203331"]]'
	equal "$(jq -c '[length, (map(.traceId) | unique), .[0].startTimeUnixNano]' spans.json)" '[11,["0af7651916cd43dd8448eb211c80319c"],"1700000001000000000"]'
	equal "$(jq -r '.[] | select(.status.code == 2) | "\(.name) \(.attributes["process.exit.code"])"' spans.json)" "$NAME 3"
	equal "$(jq 'map(select(.attributes["process.pid"]).attributes["percept.running_ns"] | tonumber) | add' spans.json)" \
		"$(query a.jsonl 'SELECT running_ns FROM scope_summary')"
}

@test "folded" {
	percept export a.jsonl --format folded >a.txt
	equal "$(awk '{ sum += $NF } END { print sum }' a.txt)" "$(query a.jsonl 'SELECT running_ns + runnable_ns + sleeping_ns + io_ns FROM scope_summary')"
	grep -qx 'make;cc;blocked;disk 15000000' a.txt
}

@test "csv" {
	percept export a.jsonl --format csv -o tables
	equal "$(sqlite3 :memory: '.import --csv tables/sched.csv s' '.import --csv tables/thread.csv t' 'SELECT sum(dur) FROM s' 'SELECT name FROM t WHERE tid = 105')" \
		"$(query a.jsonl 'SELECT sum(dur) FROM sched')"$'\n'"$NAME"
}

@test "a wrong request is refused, and the input is never replaced" {
	fails 2 perfetto percept export a.jsonl --format xml
	fails 2 folder percept export a.jsonl --format csv
	fails 2 'is the input' percept export a.jsonl --format jsonl -o a.jsonl
	fails 1 'cannot write' percept export a.jsonl --format chrome -o missing/a.json
}

house() {
	clickhouse-client --host 127.0.0.1 --port "$PORT" "$@"
}

start_clickhouse() {
	PORT=$((20000 + $$ % 10000))
	cat >config.xml <<-END
		<yandex>
			<logger><level>warning</level><log>$PWD/log</log></logger>
			<listen_host>127.0.0.1</listen_host><tcp_port>$PORT</tcp_port>
			<path>$PWD/data/</path><mark_cache_size>1048576</mark_cache_size><timezone>UTC</timezone>
			<users><default><password></password><networks><ip>127.0.0.1</ip></networks>
				<profile>default</profile><quota>default</quota></default></users>
			<profiles><default></default></profiles><quotas><default></default></quotas>
		</yandex>
	END
	PATH=$PATH:/usr/sbin clickhouse-server --config-file "$PWD/config.xml" >server.txt 2>&1 3>&- &
	SERVER=$!
	eventually house --query 'SELECT 1' 2>/dev/null
}

@test "clickhouse: the documented command loads empty tables too, and a fleet-wide query equals SQLite's" {
	PATH=$PATH:/usr/sbin command -v clickhouse-server >/dev/null || skip_unless_ci 'run make deps DEPS=clickhouse'
	story b.jsonl 'cpus 1' 'tick: repeat 50; sleep 1ms; work 100us; end' 'outside hog: work 9s'
	sed -i s/simulator/far/ b.jsonl
	start_clickhouse
	awk '/^```/ { inside = 0 } /--format clickhouse/ { inside = 1 } inside' "$ROOT/docs/export.md" >documented.sh
	for host in a b; do
		cp "$host.jsonl" web1.dat
		HOST=127.0.0.1 PORT=$PORT sh -e documented.sh
		[ -e web1/gap.tsv ]
		[ ! -s web1/gap.tsv ]
	done
	run ! sh web1/load.sh --host 127.0.0.1 --port "$PORT" --database missing
	percept load a.jsonl b.jsonl -o all.db
	equal "$(house --query 'SELECT hex(name), count(), sum(dur), max(dur) FROM delay ALL INNER JOIN thread USING utid GROUP BY name ORDER BY name FORMAT TabSeparated')" \
		"$(sqlite3 -tabs all.db 'SELECT hex(name), count(*), sum(dur), max(dur) FROM delay JOIN thread USING (utid) GROUP BY name ORDER BY name')"
}
