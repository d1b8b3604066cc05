#!/bin/bash
# services.sh [PATTERN]...: scores percept on real servers, healthy and with a fault planted.
#
# Each server runs on one CPU and its load on another, over loopback, ROUNDS times. With
# CASES=FOLDER the recordings are kept, and a later run judges the same recordings again.
set -euo pipefail
shopt -s inherit_errexit extglob

HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$HERE/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PERCEPT=${PERCEPT:-$BUILD/percept}
ROUNDS=${ROUNDS:-3}
PATTERNS=("${@:-*}")
export PATH=/usr/bin:/bin:/usr/sbin LC_ALL=C.UTF-8

# Not on tmpfs: some of the servers wait for the disk. PostgreSQL does not run as root.
SCRATCH=$(mktemp -d -p /var/tmp)
chmod a+rx "$SCRATCH"
CASES=$(realpath -m "${CASES:-$SCRATCH}")
mkdir -p "$CASES"
STARTED=()
GROUP=''

# shellcheck source=tests/real/record.bash
source "$HERE/record.bash"
# shellcheck source=tests/real/judge.bash
source "$HERE/judge.bash"

LOAD_CPU=${TWO_CPUS#*,}
agreed=0 compared=0

end_started() {
	((${#STARTED[@]} == 0)) || kill -INT "${STARTED[0]}" 2>/dev/null || true
	((${#STARTED[@]} == 0)) || kill "${STARTED[@]}" 2>/dev/null || true
	wait
	STARTED=()
	[ -z "$GROUP" ] || rmdir "$GROUP"
	GROUP=''
}
trap 'end_started; rm -rf "$SCRATCH"' EXIT

# serve COMMAND...: starts the server, and waits until it listens on $PORT.
serve() {
	taskset -c "${SERVER_CPUS:-$ONE_CPU}" "$@" >"$SCRATCH/server.log" 2>&1 </dev/null &
	SERVER=$!
	STARTED+=("$SERVER")
	until [ -n "${SILENT:-}" ] || (: <>"/dev/tcp/127.0.0.1/$PORT") 2>/dev/null; do
		kill -0 "$SERVER" 2>/dev/null || { cat "$SCRATCH/server.log" >&2 && return 1; }
		sleep 0.1
	done
}

client() {
	taskset -c "$LOAD_CPU" "$@"
}

# hogs NAME...: programs of those names that compute on the server's CPU.
hogs() {
	local name
	for name; do
		cp /usr/bin/sha256sum "$SCRATCH/$name"
		timeout 60 taskset -c "$ONE_CPU" "$SCRATCH/$name" /dev/zero &
		STARTED+=($!)
	done
}

# quota PERCENT: puts the server and its children into a cgroup with that share of a CPU.
quota() {
	local pid
	if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
		mkdir "${GROUP:=/sys/fs/cgroup/percept-score-$$}"
		echo "${1}000 100000" >"$GROUP/cpu.max"
	else
		mkdir "${GROUP:=/sys/fs/cgroup/cpu/percept-score-$$}"
		echo "${1}000" >"$GROUP/cpu.cfs_quota_us"
	fi
	for pid in "$SERVER" $(<"/proc/$SERVER/task/$SERVER/children"); do
		echo "$pid" >"$GROUP/cgroup.procs"
	done
}

stop_for_a_while() {
	local pids
	pids="$SERVER $(<"/proc/$SERVER/task/$SERVER/children")"
	# shellcheck disable=SC2086 # a list
	kill -STOP $pids && sleep 0.2 && kill -CONT $pids
}

# record_service FILE START LOAD FAULT: the load's own figure, in milliseconds, goes to FILE.ms.
record_service() {
	local fault
	PORT=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	eval "$2"
	"$PERCEPT" start "$SCRATCH/new.dat" --session "services-$$" --pid "$SERVER" --profile +code --duration 60s 2>/dev/null
	(sleep 1.5 && eval "$4" >/dev/null) &
	fault=$!
	eval "$3" >"$1.ms"
	wait "$fault"
	"$PERCEPT" stop --session "services-$$" >/dev/null 2>&1
	cp "$SCRATCH/server.log" "$1.log"
	end_started
	mv "$SCRATCH/new.dat" "$1"
}

# agree LABEL PERCEPT_MS TRUE_MS PERCENT
agree() {
	local is_near
	is_near=$(awk "BEGIN { print ($2 - $3) ^ 2 <= ($3 * $4 / 100) ^ 2 }")
	((++compared, agreed += is_near)) || true
	printf '%-20s %s: %.0f ms, against %.0f ms%s\n' '' "$1" "$2" "$3" "$( ((is_near)) || echo ", OFF BY OVER $4%")"
}

agree_with_client() {
	agree "the stall, and the client's worst" "$(query "$1" 'SELECT total(dur) / 1e6 FROM (SELECT max(dur) AS dur FROM stall)')" "$(<"$1.ms")" 20
}

# A pause that is under way at either end of the recording is left out.
agree_with_jvm() {
	local from to
	IFS=, read -r from to < <(query "$1" 'SELECT wall_start_ts, wall_end_ts FROM focus')
	agree "the pauses, and the JVM's log" "$(query "$1" 'SELECT total(dur) / 1e6 FROM pause')" \
		"$(awk -v from="$from" -v to="$to" '/Pause/ && substr($1, 2) - $NF * 1e6 > from && substr($1, 2) + 0 < to { ms += $NF } END { print ms + 0 }' "$1.log")" 10
}

# service NAME FINDING START LOAD [FAULT [CHECK]]
#
# FINDING is a pattern for the top finding's kind and culprit, or "no finding". START runs before the
# recording, and FAULT 1.5 s into the load. CHECK is given each recording.
service() {
	local round file
	is_wanted "$1" || return 0
	for ((round = 1; round <= ROUNDS; round++)); do
		[ -e "$CASES/$1.$round.dat" ] || record_service "$CASES/$1.$round.dat" "$3" "$4" "${5:-:}"
	done
	if [ "$2" = 'no finding' ]; then
		judge_healthy "$1" "$CASES/$1".*.dat
	else
		judge_top "$1" "${2%% *}" "${2#* }" "$CASES/$1".*.dat
	fi
	for file in "$CASES/$1".*.dat; do "${6:-:}" "$file"; done
}

for cases in "$HERE"/servers/*.bash; do
	# shellcheck source=/dev/null
	source "$cases"
done
print_score
figure 'Lengths that agree with their own source' "$agreed" "$compared" all
