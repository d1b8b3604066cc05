#!/usr/bin/env bats
# Memory limits, which are safe only on a machine of our own.
load ../common
load ../kernel/kernel

@test "reclaim at a cgroup's limit and its OOM kill are recorded" {
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	CGROUP=/sys/fs/cgroup/percept-$SESSION
	mkdir "$CGROUP"
	echo 8M >"$CGROUP/memory.max"
	# shellcheck disable=SC2016 # the inner shell expands it
	record --profile +memory -- sh -c 'echo $$ >"$0/cgroup.procs"
		dd if=/dev/scratch of=/dev/null bs=64k count=256; tail /dev/zero; true' "$CGROUP"
	equal "$(query a.dat 'SELECT count(DISTINCT utid) FROM oom_kill')" "$(awk '$1 == "oom_kill" { print $2 }' "$CGROUP/memory.events")"
	equal "$(report '.memory[] | select(.oom_killed_ns) | .process' stolen a.dat | cut -d ' ' -f 1)" tail
	equal "$(query a.dat "SELECT sum(count) FROM thread_thief WHERE kind = 'reclaim' AND name = 'cgroup'")" \
		"$(trace-cmd report -i a.dat | grep -c mm_vmscan_memcg_reclaim_end)"
	holds a.dat 'sum(memory_ns) > 0 FROM pressure'
}
