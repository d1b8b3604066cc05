#!/usr/bin/env bats
# Crashes, full disks, losses and limits: the file loads, the loss is stated, and tracefs is clean.
load ../common
load kernel

watchdog_of() {
	pgrep -P "$1" -x percept-watch
}

@test "after SIGKILL at 20 seeded moments, finishing included, the recording survives" {
	background pingpong 1000000000
	RANDOM=20
	for round in {1..20}; do
		rm -f a.dat*
		ours start a.dat 2>/dev/null
		pid=$(collector_pid)
		ours mark early
		ours snapshot /dev/null 2>/dev/null
		if ((round % 2)); then
			sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
		else
			kill -TERM "$pid"
			sleep "0.0$((RANDOM % 2))$((RANDOM % 10))"
		fi
		kill -KILL "$pid" 2>/dev/null || true
		eventually is_gone "$pid"
		eventually left_nothing "$pid"
		equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'" 2>/dev/null)" early
		((round % 2 == 0)) || contains "$(report . report a.dat; percept report a.dat 2>&1)" unfinished
		percept recover a.dat
		[ ! -e a.dat.part ]
		trace-cmd report -i a.dat | grep -q sched_switch
		holds a.dat "stop_reason = 'signal' OR EXISTS (SELECT 1 FROM warning WHERE text LIKE '%unfinished%') FROM recording"
	done
}

@test "all but the last two seconds survive, and stop says that the collector died" {
	ours start a.dat
	pid=$(collector_pid)
	ours mark kept
	sleep 2
	kill -KILL "$pid"
	eventually is_gone "$pid"
	fails 1 "percept recover $PWD/a.dat" ours stop
	equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'")" kept
}

@test "when the watchdog dies too, the kernel stops, and the next recording sweeps up" {
	ours start a.dat --func callee:handle
	pid=$(collector_pid)
	kill -KILL "$(watchdog_of "$pid")"
	kill -KILL "$pid"
	eventually is_gone "$pid"
	for instance in "/sys/kernel/tracing/instances/percept-$pid-"*; do
		eventually grep -qx 0 "$instance/tracing_on"
	done
	contains "$(left_by "$pid")" call_handle
	ours run -o b.dat -- true
	equal "$(left_by "$pid")" ''
}

@test "SIGINT, SIGTERM and SIGHUP stop cleanly" {
	for signal in INT TERM HUP; do
		ours start a.dat
		pid=$(collector_pid)
		kill -"$signal" "$pid"
		eventually is_gone "$pid"
		left_nothing "$pid"
		equal "$(query a.dat 'SELECT stop_reason FROM recording')" signal
		contains "$(ours stop 2>&1)" 'stop reason: signal'
	done
}

@test "a full disk stops the recording, keeps it, and says so" {
	need_root
	mkdir small
	mount -t tmpfs -o size=512k tmpfs small
	# shellcheck disable=SC2034 # teardown reads it
	MOUNTED=$PWD/small
	ours start small/a.dat --buffer-size 1M
	pid=$(collector_pid)
	background pingpong 1000000000
	eventually is_gone "$pid"
	fails 1 'No space left on device' ours stop
	left_nothing "$pid"
	contains "$(percept report small/a.dat 2>&1)" 'Recording stopped early'
	holds small/a.dat "stop_reason = 'disk_full' AND end_ts > start_ts FROM recording"
	percept recover small/a.dat -o a.dat
	trace-cmd report -i a.dat | grep -q sched_switch
}

@test "a tiny buffer loses events, and every report says so" {
	ours start a.dat --buffer-size 8K
	pid=$(collector_pid)
	kill -STOP "$pid"
	pingpong 3000
	kill -CONT "$pid"
	contains "$(ours stop 2>&1)" 'larger --buffer-size'
	holds a.dat "lost_events > 1000 AND EXISTS (SELECT 1 FROM gap WHERE cause = 'lost_events') FROM recording"
	for verb in report concurrency processes threads cpus latency waits events why path whatif calls; do
		contains "$(percept "$verb" a.dat 2>&1 | xargs -0 echo | tr -s ' \n' ' ')" 'larger --buffer-size'
	done
	run -4 percept check a.dat --fail-if 'parallelism>1000'
}

# ends_with REASON OPTION...
ends_with() {
	ours start a.dat "${@:2}"
	eventually has_ended
	contains "$(ours stop 2>&1)" "stop reason: $1"
	equal "$(query a.dat 'SELECT stop_reason FROM recording')" "$1"
}

@test "each limit ends the recording, and a later stop tells which" {
	ends_with duration --duration 200ms
	holds a.dat 'end_ts - start_ts >= 2e8 FROM recording'
	background sleep 2
	ends_with until_exit --until-exit $!
	background pingpong 1000000000
	ends_with max_events --max-events 20k
	holds a.dat 'sum(count) >= 20000 FROM event_count'
	ends_with max_size --max-size 256K
	(($(stat -c %s a.dat) <= 256 * 1024 && $(stat -c %s a.dat) > 64 * 1024))
}

has_turned() {
	(($(ours status --format json | jq .events) > 400000))
}

@test "a ring keeps the newest data in bounded space, with names and parents" {
	ours start a.dat --ring 512K
	ours mark old
	background sh -c 'pingpong 1000000000; true'
	parent=$!
	eventually has_turned
	STARTED+=("$(pgrep -P "$parent")")
	ours mark new
	ours snapshot now.dat
	(($(stat -c %s now.dat) < 800 * 1024 && $(stat -c %s a.dat.part) < 1200 * 1024))
	equal "$(query now.dat 'SELECT kind, text FROM marker ORDER BY ts' | xargs)" 'start, user,new stop,'
	equal "$(query now.dat "SELECT p.name, q.name FROM process p JOIN process q ON q.upid = p.parent_upid WHERE q.pid = $parent")" pingpong,sh
	ours mark newest
	ours stop
	contains "$(query a.dat 'SELECT text FROM marker')" newest
	trace-cmd report -i a.dat | grep -q sched_switch
}
