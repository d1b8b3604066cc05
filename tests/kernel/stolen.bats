#!/usr/bin/env bats
# Late timers, interrupts, steal and memory, against what programs and the kernel count themselves.
load ../common
load kernel
load noise

@test "the time from a timer's deadline is cyclictest's" {
	need_root
	record --profile +timers -- cyclictest --laptop --policy=other --nsecs --verbose -i 1000 -l 301 >own.txt
	awk -F: 'NF == 3 && $3 ~ /^ *[0-9]+$/ { print $3 + 0 }' own.txt | sort -n >cycles.txt
	median=$(sed -n 151p cycles.txt)
	thread="FROM timer_summary WHERE utid = (SELECT max(utid) FROM thread WHERE in_scope)"
	# cyclictest reads the clock after the switch, so its times are longer by the way back from the kernel.
	holds a.dat "count BETWEEN 151 AND 301 AND max_ns <= $(tail -n 1 cycles.txt) $thread"
	holds a.dat "p50_ns BETWEEN 0.5 * $median AND 1.1 * $median $thread"
	holds a.dat "(SELECT max(late_ns + dur) FROM worst_delay) = max(max_ns) FROM timer_summary"
	contains "$(percept latency a.dat)" 'LATE TIMER'
}

@test "--profile irq counts the interrupts that trace-cmd shows, and steal is at most the kernel's" {
	[ -d /sys/kernel/tracing/events/irq_vectors ] || skip 'this machine has no irq_vectors events'
	before=$(stolen_ns)
	record --profile +irq -- burn 200
	stolen=$(($(stolen_ns) - before))
	pid=$(query a.dat 'SELECT pid FROM process JOIN recording ON upid = command_upid')
	read -r count total < <(trace-cmd report -t -i a.dat | awk -v task="-$pid " 'index($0, task) {
		match($0, /[0-9]+\.[0-9]+:/); ts = substr($0, RSTART, RLENGTH - 1)
		if (/ local_timer_entry:/) from = ts
		if (/ local_timer_exit:/) { count++; total += ts - from }
	} END { printf "%d %.0f\n", count, total * 1e9 }')
	# The first and the last may lie beyond the wall time.
	holds a.dat "count BETWEEN $count - 2 AND $count AND total_ns <= $total + count
		AND (count < $count OR total_ns >= $total - count) FROM thread_thief WHERE name = 'local_timer'"
	holds a.dat 'own_ns + hardirq_ns + softirq_ns + steal_ns = running_ns FROM thread_stolen JOIN thread_summary USING (utid)'
	# Each CPU's counter and their sum are rounded apart.
	holds a.dat "total(steal_ns) <= $stolen + 1e7 * (SELECT cpus + 1 FROM recording) FROM cpu_counter"
	contains "$(percept stolen a.dat)" local_timer
}

@test "--profile memory has a process's own resident size and major faults" {
	record --profile +memory -- /usr/bin/python3 -c 'if True:
		import mmap, os, resource, time
		with open("data", "w+b") as file:
			file.write(b"x" * (4 << 20)); file.flush(); os.fsync(file.fileno())
			os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
			pages = mmap.mmap(file.fileno(), 0)
		pages.madvise(mmap.MADV_RANDOM)
		sum(pages[at << 16] for at in range(64))
		held = b"x" * (64 << 20)
		time.sleep(0.5)
		print(resource.getrusage(resource.RUSAGE_SELF).ru_majflt, flush=True)
		os._exit(0)' >own.txt
	holds a.dat "max(resident_bytes) BETWEEN 64 << 20 AND 96 << 20 AND sum(major_faults) = $(<own.txt) FROM memory_sample"
}
