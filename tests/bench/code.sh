#!/bin/bash
# what user stacks add to the cost of a recording
source "$(dirname "$0")/lib/harness.bash"
need_tracing

# Single rounds differ by more than the targets, so there are more of them than elsewhere.
RUNS=$(sized $((RUNS * 4)) 1)
TIMEFORMAT='%3U + %3S'

# recorded PROFILE: adds the CPU time of `workload` and of percept's processes to their series. A
# waiting shell is the scope, as percept follows the recording of a command with its report.
recorded() {
	local shell collector
	rm -f go && mkfifo go
	(read -r <go && { time workload >workload.out 2>&1; } 2>workload.cpu) &
	shell=$!
	{ time percept start - --session "$SESSION" --profile "$1" --pid "$shell" --until-exit "$shell" >"$1.dat" 2>percept.err; } 2>percept.cpu &
	collector=$!
	until percept mark --session "$SESSION" go 2>/dev/null; do
		kill -0 "$collector" || { cat percept.err >&2 && false; }
		sleep 0.05
	done
	echo >go
	wait "$shell" || { tail workload.out >&2 && false; }
	wait "$collector"
	sample "$name.$1.own" "$(calc "$(<percept.cpu)")"
	sample "$name.$1" "$(calc "$(<workload.cpu) + $(<percept.cpu)")"
}
without() { recorded io; }
with() { recorded io,code; }

# compare NAME LIMIT: the median of each round's own ratio, which a slow drift does not move.
compare() {
	local name=$1 samples=$WORK/.samples
	[[ -z ${WORKLOADS:-} || " $WORKLOADS " == *" $name "* ]] || return 0
	alternate without with
	paste "$samples/$name.io,code" "$samples/$name.io" | awk '{ print 100 * ($1 / $2 - 1) }' >"$samples/$name.more"
	at_most "$name: more CPU time, of $(printf %.1f "$(median "$name.io")") s" "$(median "$name.more")" "$2" %
	figure "$name: the middle half of the rounds" "$(sort -g "$samples/$name.more" | awk '{ v[NR] = $1 } END { printf "from %.1f to %.1f", v[int(NR / 4) + 1], v[NR - int(NR / 4)] }')" %
	figure "$name: of that, in percept's processes" "$(calc "100 * ($(median "$name.io,code.own") - $(median "$name.io.own")) / $(median "$name.io")")" %
	figure "$name: samples" "$(value io,code.dat 'SELECT count(*) FROM sample')"
	figure "$name: the file, against one without code" "$(calc "$(bytes io,code.dat) / $(bytes io.dat)")" x
}

seq "$(sized 600000 1000)" >numbers
workload() { xz -T1 -6 -c numbers >/dev/null; }
compare compute 3

mapfile -t objects < <(base_objects)
workload() { make -s -B -C "$ROOT" -j"$(nproc)" BUILD="$WORK/build" "${objects[@]}"; }
compare build 3

workload() { "${PIPE[@]}" "$(sized 300000 1000)"; }
compare ping-pong 15

# The server is started in each round, so that it is in the scope too. It will not run as root.
postgres=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
[ -x "$postgres/pgbench" ] || skip "Debian's postgresql is not installed"
as_owner=()
[ "$(id -u)" != 0 ] || as_owner=(setpriv --reuid 65534 --regid 65534 --clear-groups)
chmod 711 "$WORK"
mkdir -m 777 server
export PGHOST=127.0.0.1 PGPORT=$((20000 + $$ % 10000)) PGUSER=bench PGDATABASE=postgres
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export PGPASSWORD

with_server() {
	local server status=0
	"${as_owner[@]}" "$postgres/postgres" -D server/data -h "$PGHOST" -k '' -c autovacuum=off 2>server.log &
	server=$!
	until "$postgres/pg_isready" -q; do
		kill -0 "$server" || { cat server.log >&2 && return 1; }
		sleep 0.05
	done
	"$postgres/pgbench" "$@" || status=$?
	kill -INT "$server"
	wait "$server"
	return "$status"
}
echo "$PGPASSWORD" | (umask 077 && "${as_owner[@]}" tee server/password >/dev/null)
measure initdb "${as_owner[@]}" "$postgres/initdb" -N -A md5 -U "$PGUSER" --pwfile server/password server/data
with_server -q -i -s "$(sized 8 1)" 2>/dev/null
workload() { with_server -c 8 -j 2 -t "$(sized 600 5)"; }
compare pgbench 3
