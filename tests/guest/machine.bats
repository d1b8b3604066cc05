#!/usr/bin/env bats
# What is safe only on a machine of our own: hotplug, real-time hogs, and everyone's arguments and stacks.
load ../common
load ../kernel/kernel

set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

@test "CPUs go offline and come back, even one that was offline at the start" {
	set_online 3 0
	ours start a.dat --profile io,scheduler
	set_online 2 0
	sleep 0.5
	set_online 2 1
	set_online 3 1
	sleep 0.3
	taskset -c 2 burn 50
	taskset -c 3 burn 50
	ours stop
	equal "$(query a.dat 'SELECT cpu, online FROM cpu_hotplug ORDER BY cpu, ts' | xargs)" '2,0 2,1 3,1'
	equal "$(query a.dat 'SELECT cpu FROM cpu_summary WHERE offline_ns > 3e8' | xargs)" '2 3'
	# Before its exec the thread is a shell, and then taskset, on any CPU.
	equal "$(query a.dat "SELECT cpu, sum(dur) > 4e7 FROM sched s JOIN thread USING (utid) JOIN process_exec e USING (upid)
		WHERE exe GLOB '*/burn' AND s.ts + dur > e.ts GROUP BY 1" | xargs)" '2,1 3,1'
	holds a.dat 'count(*) > 0 FROM cpu_idle'
}

@test "--all-argv stores the arguments of old and new strangers" {
	background sleep 600 1
	eventually grep -q sleep "/proc/$!/comm"
	ours start a.dat --all-argv
	sleep 0.2 0.1
	ours stop
	equal "$(query a.dat "SELECT cmdline FROM process WHERE cmdline IN ('sleep 600 1', 'sleep 0.2 0.1') ORDER BY 1" | xargs)" 'sleep 0.2 0.1 sleep 600 1'
}

@test "--profile stacks names the places of waits" {
	# The shell itself reads the pipe, so no program has to start before the sleep is over.
	# shellcheck disable=SC2016 # that shell expands it
	record --profile io,stacks,block,scheduler -- sh -c ': "$(sleep 0.5)"; pool locked 3 20'
	sites=$(query a.dat 'SELECT DISTINCT site FROM wait JOIN thread USING (utid) WHERE in_scope')
	for site in sleep 'pipe read' child futex; do
		contains "$sites" "$site"
	done
	equal "$(query a.dat "SELECT value FROM recording_fact WHERE key = 'profile'")" '"procs,io,block,scheduler,stacks"'
}

@test "a real-time hog neither blocks the recording nor hides" {
	background taskset -c 3 chrt -f 50 burn 60000
	eventually grep -q burn "/proc/$!/comm"
	ours start a.dat --duration 500ms
	eventually has_ended
	holds a.dat "running_ns > 0.8 * (r.end_ts - r.start_ts) FROM recording r, thread_summary JOIN thread USING (utid) WHERE tid = $!"
}

@test "a reader that leaves a busy CPU is not stranded under a real-time hog on the only other" {
	set_online 2 0
	set_online 3 0
	taskset -pc 0 $BASHPID
	background taskset -c 1 chrt -f 50 burn 600000
	eventually grep -q burn "/proc/$!/comm"
	ours start a.dat --all-argv
	pid=$(collector_pid)
	# The events pile up, so that the reader finds its own CPU very busy.
	kill -STOP "$pid"
	pingpong 3000
	kill -CONT "$pid"
	sleep 1
	status=0
	timeout 30 percept stop --session "$SESSION" || status=$?
	kill -KILL $!
	set_online 2 1
	set_online 3 1
	equal "$status" 0
	holds a.dat "sum(voluntary + involuntary) >= 6000 FROM thread_summary JOIN thread t USING (utid) WHERE t.name = 'pingpong'"
}

@test "waits for an NVMe disk are I/O" {
	record --profile io,block -- waiter fsync 30 /dev/scratch
	holds a.dat "count(*) >= 20 FROM wait JOIN focus_thread USING (utid) WHERE wake_source = 'disk' AND state = 'D'"
	holds a.dat 'count(*) >= 30 FROM block_request WHERE dur > 0'
}

@test "a user in tracefs's group can record" {
	become_open
	tracing=/sys/kernel/tracing
	mkdir $tracing/instances/percept
	chgrp -R 65534 $tracing
	chmod g+rx $tracing{,/instances}
	chmod -R g+rwX $tracing/instances/percept
	as_nobody ./percept run -o first.dat -- true
	fails 125 'in use' as_nobody ./percept run -o first.dat -- \
		sh -c './percept run --session second -- true || { sleep 0.1; exit 125; }'
	run as_nobody ./percept run -o a.dat -- sh -c 'sleep 0.1; exit 3'
	left=$(cat $tracing/instances/percept/set_event)
	rmdir $tracing/instances/percept
	chmod g-rx $tracing
	equal "$status $left" '3 '
	# The refused recording left the first one's events on.
	holds first.dat "sleeping_ns >= 90e6 FROM thread_summary JOIN focus_thread USING (utid) WHERE name = 'sleep'"
	equal "$(query a.dat 'SELECT name, exit_code FROM process WHERE in_scope' | xargs)" 'sh,3 sleep,0'
}

@test "percept mounts tracefs if it must" {
	umount /sys/kernel/tracing
	record -- true
	[ -d /sys/kernel/tracing/instances ]
}

@test "a file from trace-cmd record loads, as does its text" {
	# Only on one CPU must a round trip take two switches: on two, a reply can come before its reader sleeps.
	# Once any instance has been sized, an older kernel leaves its top-level buffer at 7 KB, which overflows.
	trace-cmd record -b 1024 -o theirs.dat -e sched_switch -e sched_waking -e task_newtask taskset -c 0 pingpong 200 >log 2>&1
	equal "$(grep 'events lost' log)" ''
	trace-cmd report -t -R -i theirs.dat >theirs.txt
	equal "$(query theirs.dat "SELECT count FROM event_count WHERE name = 'sched_switch'" 2>/dev/null)" "$(grep -c ' sched_switch: ' theirs.txt)"
	stays='SELECT ts, dur, cpu, tid, end_state FROM sched JOIN thread USING (utid) ORDER BY 1, 3'
	child=$(sed -En 's/^ *pingpong-.* task_newtask: +pid=([0-9]+) .*/\1/p' theirs.txt)
	turns=$(grep -c " sched_switch: .* next_pid=$child " theirs.txt)
	((turns >= 200))
	equal "$(query theirs.dat "SELECT count(*) FROM sched JOIN thread USING (utid) WHERE tid = $child" 2>/dev/null)" "$turns"
	equal "$(query theirs.txt "$stays" 2>/dev/null | md5sum)" "$(query theirs.dat "$stays" 2>/dev/null | md5sum)"
}

@test "cgroup v2: a parent's quota is found on the whole machine, as cpu.stat counts" {
	throttles_under_a_parent
}
