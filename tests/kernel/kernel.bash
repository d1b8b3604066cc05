# Shared by the tests on a live kernel: `load ../common`, then this.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_tracing
	SESSION=$(session)
	STARTED=()
}

teardown() {
	[ -z "${SESSION:-}" ] || "$PERCEPT" stop --session "$SESSION" >/dev/null 2>&1 || true
	[ ${#STARTED[@]} = 0 ] || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	[ ! -S socket ] || tmux -S socket kill-server 2>/dev/null || true
	[ -z "${MOUNTED:-}" ] || umount -l "$MOUNTED"
	[ -z "${CGROUP:-}" ] || eventually find "$CGROUP" -depth -type d -exec rmdir {} +
	[ -z "${OPEN_FOLDER:-}" ] || rm -rf "$OPEN_FOLDER"
	no_deferred_failures
}

# ours VERB ARGUMENT...: percept, in this test's session.
ours() {
	percept "$1" --session "$SESSION" "${@:2}" 3>&-
}

# record [OPTION]... -- COMMAND...: to a.dat, with the summary in summary.txt.
record() {
	{ ours run -o a.dat "$@" 2>summary.txt && [[ -s a.dat && -s summary.txt ]]; } || { cat summary.txt >&2 && false; }
}

# background COMMAND...: it is ended with the test. $! is its pid.
background() {
	"$@" 3>&- &
	STARTED+=($!)
}

collector_pid() {
	ours status --format json | jq -e .pid
}

is_gone() {
	[[ ! -e /proc/$1 || $(cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null) == Z ]]
}

has_ended() {
	# shellcheck disable=SC2034 # run sets them, and the caller's are kept
	local status output lines
	run ours status
	((status <= 1)) || defer_failure "status $status from: percept status"
	((status != 0))
}

# left_by PID: the instances and probes that that collector has in the kernel.
left_by() {
	[[ $1 =~ ^[0-9]+$ ]] || defer_failure "no collector has the pid '$1'" || return
	compgen -G "/sys/kernel/tracing/instances/percept-$1-*" || true
	grep "percept_$1_" /sys/kernel/tracing/uprobe_events || true
}

left_nothing() {
	[ -z "$(left_by "$1")" ]
}

need_root() {
	[ "$(id -u)" = 0 ] || skip_unless_ci 'this test needs root'
}

need_two_cpus() {
	(($(nproc) >= 2)) || skip_unless_ci 'this test needs two CPUs'
}

# allowed_cpu N: the Nth CPU that this test may use, from 0.
allowed_cpu() {
	awk -F '[\t,]' -v n="$1" '/^Cpus_allowed_list/ {
		for (i = 2; i <= NF; i++) {
			count = split($i, range, "-")
			for (cpu = range[1]; cpu <= range[count]; cpu++)
				if (n-- == 0)
					print cpu
		}
	}' /proc/self/status
}

# Makes $CGROUP, with a quota of $1 microseconds in each 100 ms.
make_cgroup() {
	need_root
	if [ -e /sys/fs/cgroup/cpu/cpu.cfs_quota_us ]; then
		mkdir "/sys/fs/cgroup/cpu/percept-$SESSION" && CGROUP=/sys/fs/cgroup/cpu/percept-$SESSION
	else
		[ -z "${PERCEPT_GUEST:-}" ] || echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		grep -qw cpu /sys/fs/cgroup/cgroup.subtree_control || skip_unless_ci 'the cpu controller is off'
		mkdir "/sys/fs/cgroup/percept-$SESSION" && CGROUP=/sys/fs/cgroup/percept-$SESSION
	fi
	set_quota "$1"
}

# set_quota MICROSECONDS, or max for none.
set_quota() {
	if [ -e "$CGROUP/cpu.cfs_quota_us" ]; then
		echo "${1/max/-1}" >"$CGROUP/cpu.cfs_quota_us"
	else
		echo "$1 100000" >"$CGROUP/cpu.max"
	fi
}

# Makes $CGROUP, with the cpuset $1.
make_cpuset() {
	need_root
	if [ -e /sys/fs/cgroup/cpuset/cpuset.cpus ]; then
		mkdir "/sys/fs/cgroup/cpuset/percept-$SESSION" && CGROUP=/sys/fs/cgroup/cpuset/percept-$SESSION
		cat "$CGROUP/../cpuset.mems" >"$CGROUP/cpuset.mems"
	else
		[ -z "${PERCEPT_GUEST:-}" ] || echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
		grep -qw cpuset /sys/fs/cgroup/cgroup.subtree_control || skip_unless_ci 'the cpuset controller is off'
		mkdir "/sys/fs/cgroup/percept-$SESSION" && CGROUP=/sys/fs/cgroup/percept-$SESSION
	fi
	echo "$1" >"$CGROUP/cpuset.cpus"
}

# run_in CGROUP PROGRAM ARGUMENT...: as `background`.
run_in() {
	# shellcheck disable=SC2016 # that shell expands them
	background sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$@"
	eventually grep -q "$2" "/proc/$!/comm"
}

throttled_ns() {
	awk '/^throttled_time/ { print $2 } /^throttled_usec/ { print $2 "000" }' "$CGROUP/cpu.stat"
}

# Stops the recording of a.dat, which must have all that $CGROUP's cpu.stat has counted beyond $1, and
# sets $counted to that. An empty group stays throttled until its debt is paid, so the counter may still grow.
stop_and_count_throttling() {
	counted=$(($(throttled_ns) - $1))
	ours stop
	holds a.dat "$counted > 0 AND throttled_ns BETWEEN $counted AND $(throttled_ns) - $1
		FROM cgroup WHERE path = '/percept-$SESSION'"
}

# A test for both versions of cgroups. The group is made during the recording and is empty before
# its end, so all of cpu.stat's time lies within it.
throttles_under_a_parent() {
	local counted
	ours start a.dat
	make_cgroup 10000
	mkdir "$CGROUP/web.service"
	background burn 60000
	sh -c "echo \$\$ >$CGROUP/web.service/cgroup.procs; exec burn 150"
	sleep 0.3
	stop_and_count_throttling 0
	kill $!

	holds a.dat "abs(held_by_quota_ns - $counted) < 0.05 * $counted + 1e8 FROM cgroup_summary JOIN cgroup USING (cgroup_id)
		WHERE path = '/percept-$SESSION/web.service'"
	equal "$(query a.dat "SELECT c.name, object FROM finding JOIN process USING (upid) JOIN cgroup c USING (cgroup_id)
		WHERE kind = 'throttled' AND (pid = $! OR path GLOB '/percept-$SESSION/*')")" "web.service,/percept-$SESSION"
}

# Moves to a folder that the user nobody owns, with a percept in it that they can run.
become_open() {
	need_root
	OPEN_FOLDER=$(mktemp -d /tmp/percept-test.XXXXXX)
	cp "$PERCEPT" "$OPEN_FOLDER"
	chown 65534:65534 "$OPEN_FOLDER"
	chmod 755 "$OPEN_FOLDER"
	cd "$OPEN_FOLDER" || return
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# Starts a shell, $SCOPE, that runs each line which `tell` gives it.
start_scope() {
	mkfifo orders
	# shellcheck disable=SC2016 # that shell expands it
	background sh -c 'exec 4<>orders; while read -r order <&4; do eval "$order"; done'
	# shellcheck disable=SC2034 # the tests use it
	SCOPE=$!
}

tell() {
	echo "$1" >orders
}
