#!/bin/bash
# what recording adds to other workloads, against perf sched
source "$(dirname "$0")/lib/harness.bash"
need_tracing

bare() { measure "$name-bare" "${workload[@]}"; }
ours() { measure "$name-ours" percept run --session "$SESSION" -o a.dat -- "${workload[@]}"; }
theirs() { measure "$name-theirs" perf sched record -o perf.data -- "${workload[@]}"; }

# compare NAME COMMAND...: the command is timed from within, as starting a recorder takes time too.
compare() {
	local who name=$1 workload=(/usr/bin/time -f %e -a -o "$WORK/.samples/own" "${@:2}")
	alternate timed_bare timed_ours timed_theirs
	for who in ours theirs; do
		figure "$name: wall time under ${who/ours/percept}" "$(ratio "$name.$who" "$name.bare")" x | sed 's/theirs/perf  /'
	done
	figure "$name: perf's file, against ours" "$(calc "$(bytes perf.data) / $(bytes a.dat)")" x
}
timed() { "$1" && sample "$name.$1" "$(tail -n 1 "$WORK/.samples/own")"; }
timed_bare() { timed bare; }
timed_ours() { timed ours; }
timed_theirs() { timed theirs; }

compare messaging perf bench sched messaging -g 4 -l "$(sized 400 5)"
compare 'fork storm' spawn "$(sized 1500 20)" -1 -1
mapfile -t objects < <(base_objects)
compare build make -s -B -C "$ROOT" -j"$(nproc)" BUILD="$WORK/build" "${objects[@]}"
