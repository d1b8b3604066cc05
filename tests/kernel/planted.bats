#!/usr/bin/env bats
# Workloads with a planted fault, on the live kernel. Each is judged on one recording: the first that
# noise has not spoiled (noise.bash). tests/cli/findings.bats has the exact cases.
load ../common
load kernel
load noise

# finds KIND CULPRIT COMMAND...: that is the first finding, apart from any real steal. CULPRIT is a glob.
finds() {
	record_clean "${@:3}"
	percept why a.dat
	# No finding may blame the hypervisor for more than the kernel counted around the run.
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'steal' AND cost_ns > $STOLEN_NS"
	[[ $(report '.findings | map(select(.kind != "steal"))[0] | "\(.kind) \(.culprit)"' why a.dat) == "$1 "$2 ]]
}

# spares KIND COMMAND...
spares() {
	record_clean "${@:2}"
	percept why a.dat
	equal "$(report ".findings | map(select(.kind == \"$1\")) | length" why a.dat)" 0
}

@test "serial" {
	finds serial 'burn 400 link' sh -c 'burn 150 a & burn 150 b & wait; burn 400 link; true'
	spares serial pool shared 2 400
}

@test "starved" {
	# On two CPUs that costs under 5% of the wall time, which is the least that a finding has.
	NOISE_LIMIT_PERCENT=2 spares starved pool shared 2 300
	HOGS=$(allowed_cpu 0),$(allowed_cpu 1) finds starved burn pool even 2 200
}

@test "oversubscribed" {
	# shellcheck disable=SC2016 # the inner shell expands it
	finds oversubscribed 'burn 100 urgent' sh -c 'for i in 1 2 3 4 5 6 7 8; do burn 9000 & all="$all $!"; done
		burn 100 urgent; kill $all'
	# Equal threads keep the CPUs full to the end, so no order of them is faster.
	spares oversubscribed pool even 12 50
}

@test "lock_contention, which waits shows too" {
	finds lock_contention 'worker-*' pool locked 4 100
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'serial'"
	contains "$(report '[.wakers[] | select(.thread | startswith("worker"))][0].waker' waits a.dat)" worker
	spares lock_contention pool even 4 100
}

@test "lock_contention under Python's global lock, whose timeouts are no sleeps" {
	cat >gil.py <<-'END'
		import threading
		threads = [threading.Thread(target=lambda: sum(i * i for i in range(3_000_000))) for _ in range(4)]
		for thread in threads: thread.start()
		for thread in threads: thread.join()
	END
	finds lock_contention '*' "$(python3 -c 'import sys; print(sys.executable)')" gil.py
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'sleep_polling'"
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
	spares straggler pool shared 2 400
}

@test "sleep_polling" {
	finds sleep_polling 'waiter sleep 40' waiter sleep 40
	equal "$(report '.sources[0].source' waits a.dat)" timer
	holds a.dat "count(*) = 0 FROM finding WHERE kind = 'io_bound'"
}

@test "io_bound, with its block requests" {
	[[ $(stat -f -c %T .) =~ ext2|xfs|btrfs ]] || skip 'this folder is not on a disk'
	# The kernel's threads do the writing.
	NOT_NOISE=is_kernel finds io_bound 'waiter fsync 400' waiter fsync 400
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
	spares pinned pool shared 2 500
}

@test "fork_storm, in which one process fails and one is killed" {
	finds fork_storm 'spawn 2000 700 1400' spawn 2000 700 1400
	equal "$(report '.processes[] | [.exit_code, .exit_signal]' processes a.dat --failed | xargs)" '[1,null] [null,15]'
	(($(output_of percept processes a.dat | wc -l) < 10))
	spares fork_storm sh -c 'burn 200 & burn 200 & wait'
}

@test "a periodic thread beside a hog: the hog is the culprit, and the timer is the waker" {
	CPUS=$(allowed_cpu 0) HOGS=$(allowed_cpu 0) record_clean nice -n 10 waiter periodic 100
	hog=${HOG_PIDS[0]}
	equal "$(report '.worst | group_by(.culprit_tid) | max_by(length)[0].culprit_tid' latency a.dat --worst 9)" "$hog"
	holds a.dat "sum(wake_source = 'timer') >= 90 AND NOT total(k.tid = $hog) FROM wakeup w JOIN thread t USING (utid)
		LEFT JOIN thread k ON k.utid = waker_utid WHERE t.in_scope"
	holds a.dat "max(dur) <= 1000 * $(cat own.txt) FROM wakeup JOIN focus_thread USING (utid) WHERE wake_source = 'timer'"
}

@test "a hog that was not planted is noise, and only so many spoiled recordings are borne" {
	background taskset -c "$(allowed_cpu 0)" burn 60000
	CI=1 BATS_FILE_TMPDIR=$PWD CPUS=$(allowed_cpu 0) SPOILED_LIMIT=1 run -1 record_clean burn 100 3>said.txt
	contains "$output" 'noise spoiled 2 recordings'
	equal "$(grep -c 'other work [1-9][0-9]%' said.txt)" 2
}
