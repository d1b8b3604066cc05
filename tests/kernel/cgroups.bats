#!/usr/bin/env bats
# Cgroups of our own, in whichever version this machine has.
load ../common
load kernel

@test "on a whole machine, a parent's quota throttles its own threads alone, as cpu.stat counts" {
	throttles_under_a_parent
}

@test "a quota that is set between two readings counts from then, and not from before the recording" {
	make_cgroup 10000
	sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec burn 30"
	set_quota max
	before=$(throttled_ns)
	ours start a.dat
	# The recorder sees the quota only once there is throttling to its name.
	recorder=$(collector_pid)
	kill -STOP "$recorder"
	set_quota 10000
	sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec burn 30"
	kill -CONT "$recorder"
	stop_and_count_throttling "$before"
}

@test "a command that moves to a cgroup is throttled there, seen from a cgroup namespace too" {
	make_cgroup 10000
	for how in env 'unshare --cgroup'; do
		$how percept run --session "$SESSION" -o a.dat -- sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec burn 50" 2>/dev/null 3>&-
		equal "$(query a.dat "SELECT object FROM finding WHERE kind = 'throttled'")" "/percept-$SESSION"
		equal "$(query a.dat 'SELECT path FROM process JOIN cgroup USING (cgroup_id) WHERE in_scope')" "/percept-$SESSION"
	done
}

@test "a flight recorder that has dropped its start still knows the cgroups" {
	make_cgroup 50000
	run_in "$CGROUP" burn 60000
	ours start a.dat --ring 1M
	pingpong 150000
	ours stop
	holds a.dat "count(*) = 0 FROM process WHERE start_ts AND name = 'pingpong'"
	equal "$(query a.dat "SELECT path, quota_cpus FROM process JOIN cgroup USING (cgroup_id) WHERE pid = $!")" "/percept-$SESSION,0.5"
}

@test "--cgroup with a cpuset has that many usable CPUs" {
	need_two_cpus
	make_cpuset "$(allowed_cpu 1)"
	run_in "$CGROUP" sleep 600
	ours start a.dat --cgroup "$CGROUP"
	ours stop
	equal "$(query a.dat 'SELECT cpu FROM cpu WHERE usable')" "$(allowed_cpu 1)"
}

@test "in a pid namespace, --pid and --cgroup find a process whose main thread sleeps" {
	make_cgroup 20000
	for scope in '--pid $!' "--cgroup $CGROUP"; do
		unshare --pid --fork --mount-proc sh -ec "burn 60000 &
			sh -c 'echo \$\$ >$CGROUP/cgroup.procs; exec pool even 2 60000' &
			until [ \$(ls /proc/\$!/task | wc -l) = 3 ]; do sleep 0.01; done
			percept start a.dat --session $SESSION $scope; sleep 0.6; percept stop --session $SESSION" 3>&-
		equal "$(query a.dat "SELECT count(*), p.name, pid > 9 FROM thread JOIN process p USING (upid)
			WHERE p.in_scope GROUP BY upid")" 3,pool,1
		holds a.dat 'sum(throttled_ns) > 0 FROM cgroup_throttle'
	done
}
