#!/usr/bin/env bats
# Workloads with a planted fault, on the live kernel. Other work on the machine can add a finding of
# its own, so that is left aside here; tests/cli/findings.bats has the exact cases.
load ../common
load kernel

# shows FILTER GLOB COMMAND...: in one of three recordings, that part of the findings matches. For
# half a minute, a recording in which other work took the CPUs does not count as one.
shows() {
	local tries=3 deadline=$((SECONDS + 30))
	need_two_cpus
	while ((tries > 0)); do
		record -- taskset -c "$(allowed_cpu 0),$(allowed_cpu 1)" "${@:3}" >/dev/null
		# shellcheck disable=SC2053 # it is a glob
		[[ $(report ".findings | $1" why a.dat) == $2 ]] && return
		if ((SECONDS > deadline)) || is_undisturbed; then
			tries=$((tries - 1))
		fi
	done
	percept why a.dat
	return 1
}

is_undisturbed() {
	holds a.dat "total(core_ns * (bucket IN ('outside', 'unknown'))) < 0.02 * total(core_ns) FROM core_ledger" 2>/dev/null
}

# finds KIND CULPRIT COMMAND...: CULPRIT is a glob.
finds() {
	shows "map(select(.kind == \"$1\" or .kind != \"starved\"))[0] | \"\(.kind) \(.culprit)\"" "$1 $2" "${@:3}"
}

# spares KIND COMMAND...
spares() {
	shows "map(select(.kind == \"$1\")) | length" 0 "${@:2}"
}

@test "serial" {
	finds serial 'burn 400 link' sh -c 'burn 150 a & burn 150 b & wait; burn 400 link; true'
	spares serial sh -c 'burn 300 a & burn 300 b & wait'
}

@test "starved" {
	spares starved pool even 2 200
	background burn 60000
	background burn 60000
	finds starved burn pool even 2 200
}

@test "oversubscribed" {
	finds oversubscribed 'worker-*' pool even 12 50
	spares oversubscribed pool even 2 200
}

@test "lock_contention, which waits shows too" {
	finds lock_contention 'worker-*' pool locked 4 100
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'serial'"
	contains "$(report '[.wakers[] | select(.thread | startswith("worker"))][0].waker' waits a.dat)" worker
	spares lock_contention pool even 4 100
}

@test "pipeline_bottleneck, where the slow stage sleeps" {
	finds pipeline_bottleneck 'stage b *' sh -c 'stage a 300 0 100 | stage b 50 4000 | stage c 300 0'
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'sleep_polling'"
	equal "$(report '[.wakers[] | select(.thread | test("^stage [ac]"))][:2][].waker' waits a.dat | sort -u)" 'stage b 50 4000'
	spares pipeline_bottleneck sh -c 'stage a 2000 0 200 | stage b 2000 0'
}

@test "straggler" {
	finds straggler 'worker-1 *' pool uneven 2 120
	finds straggler 'worker-1 *' pool barrier 2 100
	spares straggler pool even 2 200
}

@test "sleep_polling and io_bound: sleep against fsync" {
	finds sleep_polling 'waiter sleep 40' waiter sleep 40
	equal "$(report '.sources[0].source' waits a.dat)" timer
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'io_bound'"
	[[ $(stat -f -c %T .) =~ ext2|xfs|btrfs ]] || skip 'this folder is not on a disk'
	finds io_bound 'waiter fsync 400' waiter fsync 400
	equal "$(report '.sources[0].source' waits a.dat)" disk
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'sleep_polling'"
	record --profile block -- waiter fsync 20
	holds a.dat "count(*) >= 20 FROM block_request WHERE operation LIKE '%W%' AND dur > 0"
}

@test "throttled" {
	make_cgroup 30000
	finds throttled 'worker-*' sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec pool even 2 100"
	spares throttled pool even 2 100
}

@test "pinned" {
	finds pinned 'worker-*' pool pinned 2 200
	spares pinned pool even 2 300
}

@test "fork_storm, in which one process fails and one is killed" {
	finds fork_storm 'spawn 2000 700 1400' spawn 2000 700 1400
	equal "$(report '.processes[] | [.exit_code, .exit_signal]' processes a.dat --failed | xargs)" '[1,null] [null,15]'
	(($(percept processes a.dat | wc -l) < 10))
	spares fork_storm sh -c 'burn 200 & burn 200 & wait'
}

# record_beside CPU HOG: fails if a third party had a twentieth as much of that CPU as the hog.
record_beside() {
	record -- taskset -c "$1" nice -n 10 waiter periodic 100 >own.txt &&
		holds a.dat "20 * total(s.dur * (t.tid NOT IN (0, $2))) < total(s.dur * (t.tid = $2))
			FROM sched s JOIN thread t USING (utid) WHERE s.cpu = $1 AND NOT t.in_scope" 2>/dev/null
}

@test "a periodic thread beside a hog: the hog is the culprit, and the timer is the waker" {
	background taskset -c "$(allowed_cpu 0)" burn 120000
	eventually record_beside "$(allowed_cpu 0)" $! || echo 'other work never left the CPU'
	equal "$(report '.worst | group_by(.culprit_tid) | max_by(length)[0].culprit_tid' latency a.dat --worst 9)" $!
	holds a.dat "sum(wake_source = 'timer') >= 90 AND NOT total(k.tid = $!) FROM wakeup w JOIN thread t USING (utid)
		LEFT JOIN thread k ON k.utid = waker_utid WHERE t.in_scope"
	holds a.dat "max(dur) <= 1000 * $(cat own.txt) FROM wakeup JOIN focus_thread USING (utid) WHERE wake_source = 'timer'"
}
