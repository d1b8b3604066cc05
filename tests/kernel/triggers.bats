#!/usr/bin/env bats
# --snapshot-if, on the live kernel.
load ../common
load kernel

# logged N: whether the log has so many lines.
logged() {
	(($(wc -l <box.log) >= $1))
}

snapshots() {
	compgen -G 'box-[0-9]*.dat' | sort
}

@test "a failed process is saved once, with a mark at its exit, and nothing is saved before it" {
	start_scope
	ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'failed>0' --snapshot-holdoff 0
	tell 'spawn child 1 0; sleep 2.5; spawn child 2 7'
	eventually logged 1
	contains "$(cat box.log)" 'exited with 7. '
	holds "$(snapshots)" "m.ts = p.end_ts AND r.end_ts - m.ts >= 1e9 AND m.ts - r.start_ts >= 2.5e9
		FROM marker m, process p, recording r WHERE m.kind = 'user' AND m.text GLOB 'failed>0: *' AND exit_code = 7"
	tell 'spawn child 3 9'
	eventually logged 2
	contains "$(tail -n 1 box.log)" 'exited with 9. '
	equal "$(snapshots | wc -l)" 2
	# The log's command works as it stands.
	read -ra command <<<"$(sed -n '1s/.* See: percept //p' box.log)"
	percept "${command[@]}" | grep -q CPUs
}

@test "a failure just before the end is saved too" {
	run -7 ours run -o a.dat --ring 8M --snapshot-if 'failed>0' -- spawn child 1 7
	contains "$(cat a.log)" 'exited with 7. '
	holds a-*.dat "count(*) = 1 FROM marker WHERE kind = 'user'"
	start_scope
	ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'failed>0'
	tell 'spawn child 1 8; touch failed'
	eventually test -e failed
	ours stop
	contains "$(cat box.log)" 'exited with 8. '
}

@test "a slow call is marked where it began, and its length is the workload's" {
	record --ring 8M --snapshot-if 'call_max>250ms' --spans -- bash -c "
		echo \"B|\$\$|quick\" >&\$PERCEPT_SPANS_FD; echo \"E|\$\$\" >&\$PERCEPT_SPANS_FD
		printf 'B|%d|slow\033[2J' \$\$ >&\$PERCEPT_SPANS_FD; sleep 0.3; echo \"E|\$\$\" >&\$PERCEPT_SPANS_FD"
	contains "$(cat a.log)" 'call_max>250ms: slow\x1b[2J took '
	contains "$(cat summary.txt)" 'percept: call_max>250ms'
	holds a-*.dat "m.ts = c.ts AND c.dur >= 3e8 FROM marker m, call c WHERE m.kind = 'user' AND function GLOB 'slow*'"
	run -3 percept check a.dat --fail-if 'call_max>250ms'
}

@test "a quota's delay is saved, and the log names the quota" {
	make_cgroup 10000
	start_scope
	echo "$SCOPE" >"$CGROUP/cgroup.procs"
	ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'delay_max>60ms'
	ours start other.dat --session "$SESSION-2" --pid "$SCOPE" --ring 8M --until-exit "$SCOPE" --snapshot-if finding:throttled
	tell 'burn 300'
	eventually logged 1
	eventually test -s other.log
	ours stop --session "$SESSION-2"
	contains "$(cat box.log)" ', throttled: '
	contains "$(cat other.log)" "finding:throttled: throttled, with "
	holds "$(snapshots)" "count(*) = 1 FROM marker m JOIN worst_delay w USING (ts) WHERE dur > 6e7"
}

@test "the hold-off ignores events, and the oldest snapshots go first" {
	start_scope
	touch -d '2 days ago' box-20200101-000002.dat box-20200101-000002.dat.db box-mine.dat
	touch -d '1 day ago' box-20200101-000001.dat
	ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'failed>0' --snapshot-keep 2
	tell 'spawn child 1 1'
	eventually logged 1
	tell 'spawn child 2 2'
	sleep 4
	ours stop
	equal "$(wc -l <box.log) $(snapshots | wc -l)" '1 2'
	[[ -e box-20200101-000001.dat && -e box-mine.dat && ! -e box-20200101-000002.dat.db ]]
	holds box.dat 'count(*) = 1 FROM process WHERE exit_code = 2 AND name = '"'spawn'"

	ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'failed>0' --snapshot-space 1K
	tell 'spawn child 3 3'
	eventually logged 2
	contains "$(tail -n 1 box.log)" "/$(snapshots) --from"
}

@test "under sudo the triggers run and write as the user, and they end with the collector" {
	become_open
	start_scope
	SUDO_UID=65534 SUDO_GID=65534 ours start box.dat --pid "$SCOPE" --ring 8M --snapshot-if 'failed>0'
	collector=$(collector_pid)
	watcher=$(pgrep -P "$collector" -x percept-trigger)
	tell 'spawn child 1 1'
	eventually logged 1
	equal "$(stat -c %u:%a box.log "$(snapshots)" | xargs) $(awk '/^Uid/ { print $2, $3, $4 }' "/proc/$watcher/status")" \
		'65534:600 65534:600 65534 65534 65534'
	kill -KILL "$collector"
	eventually is_gone "$watcher"
}

@test "the systemd unit's command records, and SIGTERM to all its processes finishes its file" {
	unit=$BATS_TEST_DIRNAME/../../packaging/percept.service.in
	read -ra options <<<"$(sed -n 's/^Environment="OPTIONS=\(.*\)"$/\1/p' "$unit")"
	contains "${options[*]}" --snapshot-if
	ours start box.dat "${options[@]}"
	collector=$(collector_pid)
	mapfile -t helpers < <(pgrep -P "$collector")
	equal "${#helpers[@]}" 2
	kill "${helpers[@]}"
	ours snapshot a.dat
	equal "$(for helper in "${helpers[@]}"; do is_gone "$helper" || echo lives; done | xargs)" 'lives lives'
	kill "$collector"
	eventually is_gone "$collector"
	holds box.dat "stop_reason = 'signal' FROM recording"
	left_nothing "$collector"
}
