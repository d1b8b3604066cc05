#!/usr/bin/env bats
# Other tools' text that is spelt in a rare way, or that tells less than it seems to.
load ../common

# switch SECONDS CPU FROM TID STATE TO TID [FLAGS]
switch() {
	printf '%16s-%-5d [%03d] %s %s: sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s ==> next_comm=%s next_pid=%d next_prio=120\n' \
		"$3" "$4" "$2" "${8-d..2.}" "$1" "$3" "$4" "$5" "$6" "$7"
}

# event SECONDS CPU TASK TID TEXT [FLAGS]
event() {
	printf '%16s-%-5d [%03d] %s %s: %s\n' "$3" "$4" "$2" "${6-d..2.}" "$1" "$5"
}

# elk runs for 7 ms, sleeps for 2, queues for 1 and runs for 20. fox runs for 3.
two_tasks() {
	switch 5.000000 0 idle 0 R elk 31 "$@"
	switch 5.007000 0 elk 31 S fox 32 "$@"
	event 5.009000 0 fox 32 'sched_waking: comm=elk pid=31 prio=120 target_cpu=000' "$@"
	switch 5.010000 0 fox 32 S elk 31 "$@"
	switch 5.030000 0 elk 31 S idle 0 "$@"
}

# Each thread as NAME,RUNNING,QUEUED,UNKNOWN in milliseconds.
times() {
	query "$1" 'SELECT name, running_ns / 1000000, runnable_ns / 1000000, unknown_ns / 1000000 FROM thread_summary ORDER BY 1' | xargs
}

@test "the option fields prints each number twice" {
	two_tasks | sed -E 's/ ==>//; s/pid=31/pid=0x1f (31)/g; s/pid=32/pid=0x20 (32)/g; s/pid=0 /pid=0x0 (0) /g
		s/prio=120/prio=0x78 (120)/g; s/state=S/state=0x1 (1)/; s/state=R/state=0x0 (0)/; s/cpu=000/cpu=0x0 (0)/' >a.txt
	equal "$(times a.txt)" 'elk,27,1,0 fox,3,0,0'
}

@test "function_graph has its events in comments, with or without the task and the flags" {
	for columns in '\1 |  \3 |' '' '\1 |'; do
		{
			echo '# tracer: function_graph'
			two_tasks | sed -E "s#^ *([^ ]+) +\[00(.)\] ([^ ]+) ([0-9.]+): (.*)#   \4 |   \2)  $columns         |  /* \5 */#
				a\    5.030000 |   0)   elk-31   |   0.410 us    |  kfree();
				a\ ------------------------------------------"
		} >a.txt
		equal "$(times a.txt)" 'elk,27,1,0 fox,3,0,0'
		equal "$(query a.txt "SELECT count(*) FROM anomaly")" 0
	done
	echo '   5.03x |   0)   |  /* sched_waking: comm=elk pid=31 prio=120 target_cpu=000 */' >>a.txt
	contains "$(query a.txt 'SELECT text FROM warning')" '1 line could not be read'
	printf '# tracer: function_graph\n 0)   |  /* sched_waking: comm=elk pid=31 prio=120 target_cpu=000 */\n' >a.txt
	fails 1 funcgraph-abstime percept threads a.txt
}

perf_text() {
	two_tasks '' | sed -E 's/-([0-9]+ +\[)/ \1/; s/ sched_/ sched:sched_/'
}

@test "perf's own records are not events, however many come first" {
	{
		echo '             elk    31 [000] 0.000000: PERF_RECORD_COMM: elk:31/31'
		yes '             elk    31 [000] 4.000000: PERF_RECORD_SWITCH_CPU_WIDE OUT  next pid/tid:    32/32' | head -n 20000
		perf_text
	} >a.txt
	equal "$(query a.txt 'SELECT wall_ns FROM focus')" 30000000
}

@test "switches that cannot be read are an error, though other events can" {
	perf_text | sed 's/\[000\]//' >a.txt
	fails 1 '-F +cpu' percept threads a.txt
	echo '             elk    31 [000] 5.030000: cycles: ' >>a.txt
	fails 1 '-F +cpu' percept threads a.txt
}

@test "the switches of two machines are refused, but those of one beside another's marks are not" {
	{ two_tasks | sed 's/^/host.dat: /' && switch 5.031000 0 idle 0 R gnu 7 | sed 's/^/guest.dat: /'; } >a.txt
	fails 1 'two machines' percept threads a.txt
	{ two_tasks | sed 's/^/sched: /' && event 5.030000 0 idle 0 'print: tracing_mark_write: done' | sed 's/^/marks: /'; } >a.txt
	equal "$(times a.txt)" 'elk,27,1,0 fox,3,0,0'
}

@test "traceconv's flags and its number of CPUs are placeholders" {
	{ echo '# entries-in-buffer/entries-written: 30624/30624   #P:4' && two_tasks ....; } >a.txt
	equal "$(query a.txt 'SELECT wake_source, waker_utid, (SELECT count(*) FROM cpu) FROM wakeup')" unknown,,1
	contains "$(query a.txt 'SELECT text FROM warning')" 'guessed'
	{ echo '# entries-in-buffer/entries-written: 5/5   #P:4' && two_tasks; } >a.txt
	equal "$(query a.txt 'SELECT wake_source, waker_utid, (SELECT count(*) FROM cpu) FROM wakeup')" task,2,4
}

@test "without flags, a trace that shows interrupts still tells a task's wake-ups" {
	{
		for text in 'irq_handler_entry: irq=1 name=a' 'irq_handler_exit: irq=1' 'softirq_entry: vec=1' 'softirq_exit: vec=1' \
			'hrtimer_expire_entry: now=1' 'hrtimer_expire_exit: now=1'; do
			event 5.000000 0 idle 0 "$text" ''
		done
		two_tasks ''
	} >a.txt
	equal "$(query a.txt 'SELECT wake_source, waker_utid FROM wakeup')" task,2
}

@test "a wait for a CPU that was not traced is unknown" {
	{
		switch 5.000000 0 idle 0 R elk 31
		event 5.002000 0 elk 31 'sched_waking: comm=fox pid=32 prio=120 target_cpu=003'
		event 5.002000 0 elk 31 'sched_waking: comm=gnu pid=33 prio=120 target_cpu=003'
		switch 5.050000 0 elk 31 S fox 32
		switch 5.060000 0 fox 32 S idle 0
	} >a.txt
	equal "$(times a.txt)" 'elk,50,0,0 fox,10,0,48 gnu,0,0,58'
	run percept check a.txt --fail-if 'delay_max>10ms'
	[[ $status == [04] ]]
}

offline_ms() {
	query "$1" "SELECT core_ns / 1000000 FROM core_ledger WHERE bucket = 'offline'"
}

@test "a suspended machine runs nothing, and its CPUs are offline" {
	{
		switch 5.000000 1 fox 32 S idle 0
		switch 5.000000 0 idle 0 R elk 31
		event 5.001000 0 elk 31 'suspend_resume: dpm_suspend[2] begin'
		event 5.003000 0 elk 31 'suspend_resume: machine_suspend[3] begin'
		event 9.003000 0 elk 31 'suspend_resume: machine_suspend[3] end'
		switch 9.008000 0 elk 31 S idle 0
	} >a.txt
	equal "$(query a.txt "SELECT running_ns FROM thread_summary WHERE name = 'elk'")" 8000000
	equal "$(offline_ms a.txt)" 8000
	contains "$(query a.txt 'SELECT text FROM warning')" 'suspended for 4.00s'
	percept export a.txt --format jsonl -o b.jsonl
	equal "$(offline_ms b.jsonl)" 8000
}

@test "a CPU is offline between the kernel's hotplug events" {
	{
		switch 5.000000 0 idle 0 R elk 31
		switch 5.000000 1 idle 0 R cpuhp/1 20
		event 5.009000 1 cpuhp/1 20 'cpuhp_enter: cpu: 0001 target: 143 step: 200 (sched_cpu_deactivate)'
		switch 5.010000 1 cpuhp/1 20 P idle 0
		event 5.010000 0 elk 31 'cpuhp_enter: cpu: 0001 target:   0 step: 143 (takedown_cpu)'
		event 5.011000 0 elk 31 'cpuhp_enter: cpu: 0001 target:   0 step:  60 (timers_dead_cpu)'
		event 5.080000 0 elk 31 'cpuhp_enter: cpu: 0001 target: 236 step:   1 (smpboot_create_threads)'
		switch 5.081000 1 idle 0 R cpuhp/1 20
		switch 5.100000 0 elk 31 S idle 0
	} >a.txt
	equal "$(offline_ms a.txt)" 70
	equal "$(query a.txt 'SELECT cpu, online FROM cpu_hotplug ORDER BY ts' | xargs)" '1,0 1,1'
}

@test "a long name with a colon in it is no machine's" {
	two_tasks | sed 's|^ *fox-|kworker/u8:1-events_unbound-|' >a.txt
	equal "$(times a.txt)" 'elk,27,1,0 fox,3,0,0'
}

@test "in the text of percept's own recording, the command is the scope" {
	{
		switch 5.000000 0 idle 0 R percept 30
		event 5.000000 0 percept 30 'tracing_mark_write: percept: self'
		event 5.001000 0 percept 30 'task_newtask: pid=31 comm=percept clone_flags=0 oom_score_adj=0'
		switch 5.002000 0 percept 30 S elk 31
		event 5.002000 0 elk 31 'tracing_mark_write: percept: command'
		switch 5.020000 0 elk 31 S fox 32
		switch 5.030000 0 fox 32 S idle 0
	} >a.txt
	equal "$(query a.txt 'SELECT name FROM thread WHERE in_scope')" elk
}
