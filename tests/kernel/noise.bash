# Recordings that the rest of the machine has not spoiled: `load kernel`, then this.
#
# A recording is judged before anyone looks at its findings, and by other evidence: who ran on the
# workload's CPUs, the gaps, and the kernel's count of steal. The first clean one is the only one
# that a test sees, so a wrong answer gets no second try.

# Other work and gaps must take less than this share of the CPUs' time, far less than a planted fault.
NOISE_LIMIT_PERCENT=5
# Steal blurs a fault's size, and brings no other kind of finding than its own. A busy
# hypervisor steals a tenth from a workload that wakes often.
STEAL_LIMIT_PERCENT=25
# A file's tests may together throw away this many recordings, with a pause after each: about five
# minutes' worth. After that a spoiled one fails its test in CI, and skips it elsewhere.
SPOILED_LIMIT=${SPOILED_LIMIT:-150}
SPOILED_PAUSE_S=1

# stolen_ns [CPU,...]: the time that the hypervisor has taken from those CPUs or all, in steps of 10 ms.
stolen_ns() {
	awk -v cpus=",${1:-}," '/^cpu/ && index(cpus, "," substr($1, 4) ",") { ticks += $9 }
		END { printf "%.0f\n", ticks * 1e7 }' /proc/stat
}

# noise_in FILE CPUS STOLEN_NS: other work, gaps and steal, in tenths of a percent of the CPUs' time.
noise_in() {
	query "$1" "WITH noise (outside, unknown, steal) AS (SELECT
		(SELECT total(max(0, min(ts + dur, wall_end_ts) - max(ts, wall_start_ts)))
			FROM focus, sched JOIN thread t USING (utid) JOIN process USING (upid)
			WHERE cpu IN ($2) AND NOT t.in_scope AND NOT is_self
				AND tid NOT IN ($(IFS=, && echo "${HOG_PIDS[*]}")) AND NOT (${NOT_NOISE:-0})),
		(SELECT total(unknown_ns) FROM cpu_summary WHERE cpu IN ($2)), $3),
	whole (ns) AS (SELECT count(*) * wall_ns / 1000.0 FROM focus, cpu WHERE cpu IN ($2))
	SELECT CAST(outside / ns AS INT), CAST(unknown / ns AS INT), CAST(steal / ns AS INT) FROM noise, whole" 2>/dev/null
}

# is_clean OUTSIDE UNKNOWN STEAL: as noise_in gives them.
is_clean() {
	(($1 + $2 < 10 * NOISE_LIMIT_PERCENT && $3 < 10 * STEAL_LIMIT_PERCENT))
}

start_hogs() {
	local cpu
	HOG_PIDS=()
	for cpu in ${1//,/ }; do
		background taskset -c "$cpu" burn 60000
		HOG_PIDS+=($!)
		eventually grep -q burn "/proc/$!/comm"
	done
}

stop_hogs() {
	((${#HOG_PIDS[@]})) || return 0
	kill "${HOG_PIDS[@]}"
	wait "${HOG_PIDS[@]}" || true
	# Their pids may be given to others before the test's end.
	STARTED=("${STARTED[@]:0:${#STARTED[@]}-${#HOG_PIDS[@]}}")
}

# record_clean COMMAND...: records it to a.dat, with its output in own.txt and its CPUs' steal in
# STOLEN_NS. These may be set:
#
#	CPUS       where it runs, with commas between; by default, on two CPUs
#	HOGS       CPUs that each get a hog beside it, which is not noise; their pids are left in HOG_PIDS
#	NOT_NOISE  an SQL condition on a thread and its process, for other work that the command causes
record_clean() {
	local cpus=${CPUS:-} before noise outside unknown steal why spoiled
	[ -n "$cpus" ] || need_two_cpus
	cpus=${cpus:-$(allowed_cpu 0),$(allowed_cpu 1)}
	while true; do
		start_hogs "${HOGS:-}"
		before=$(stolen_ns "$cpus")
		record -- taskset -c "$cpus" "$@" >own.txt || return
		STOLEN_NS=$(($(stolen_ns "$cpus") - before))
		stop_hogs
		noise=$(noise_in a.dat "$cpus" "$STOLEN_NS")
		[[ $noise =~ ^[0-9]+,[0-9]+,[0-9]+$ ]] || return
		IFS=, read -r outside unknown steal <<<"$noise"
		why="other work $((outside / 10))%, gaps $((unknown / 10))%, steal $((steal / 10))%"
		! is_clean "$outside" "$unknown" "$steal" || break
		echo "$why" >>"$BATS_FILE_TMPDIR/spoiled"
		spoiled=$(wc -l <"$BATS_FILE_TMPDIR/spoiled")
		echo "# noise spoiled a recording ($spoiled of at most $SPOILED_LIMIT): $why" >&3
		((spoiled <= SPOILED_LIMIT)) || skip_unless_ci "the machine is too busy: noise spoiled $spoiled recordings" || return
		sleep "$SPOILED_PAUSE_S"
	done
	echo "a clean recording of $*: $why"
}
