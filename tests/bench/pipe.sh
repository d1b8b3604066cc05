#!/bin/bash
# a pipe ping-pong, against perf sched
source "$(dirname "$0")/lib/harness.bash"
need_tracing
loops=$(sized 300000 3000)

record a.dat -- "${PIPE[@]}" "$loops"
PROFILE=+code record stacks.dat -- "${PIPE[@]}" "$loops"
measure theirs perf sched record -o perf.data -- "${PIPE[@]}" "$loops"
switches=$(value a.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")
figure 'bytes for each switch' "$(calc "$(bytes a.dat) / $switches")"
at_least "perf's file, against ours" "$(calc "$(bytes perf.data) / $(bytes a.dat)")" 25 x

our_true() { measure our_true percept run --session "$SESSION" -o true.dat -- true; }
their_true() { measure their_true perf sched record -o true.data -- true; }
alternate our_true their_true
figure 'recording "true", with its report' "$(median our_true.s)" s
at_most "against perf's" "$(ratio our_true.s their_true.s)" 0.12 x

timehist() { measure timehist perf sched -i perf.data timehist -s; }
latency() { measure latency perf sched -i perf.data latency; }
# first NAME VERB ARGUMENT...: with no cache.
first() { rm -f a.dat.db && measure "$1" percept "$2" a.dat "${@:3}"; }
reading() { first reading sql 'SELECT 1'; }
report() { first report report; }
one_thread() { PERCEPT_THREADS=1 first one_thread report; }
why() { first why why; }
whatif() { first whatif whatif; }
path() { first path path; }
html() { first html html -o a.html; }
sums() { first sums sql 'SELECT utid, state, sum(dur) FROM thread_state GROUP BY 1, 2'; }
load() { rm -f whole.db && measure load percept load a.dat -o whole.db; }
with_stacks() {
	rm -f stacks.dat.db && measure stacks_why percept why stacks.dat
	rm -f stacks.dat.db && measure stacks_html percept html stacks.dat -o a.html
	rm -f stacks.db && measure stacks_load percept load stacks.dat -o stacks.db
}
# The best that derivations could do by streaming behind the model: all of them work on a copy of
# its output, while another process reads.
overlapped() {
	rm -f a.dat.db && cp read.db copy.db
	measure overlapped sh -c 'percept why copy.db & percept sql a.dat "SELECT 1" && wait $!'
}
reading && mv a.dat.db read.db
alternate timehist latency reading overlapped report one_thread why whatif path html sums load with_stacks

figure 'timehist -s' "$(median timehist.s)" s
at_least 'report, against that' "$(ratio timehist.s report.s)" 5 x
at_least 'why' "$(ratio timehist.s why.s)" 5 x
figure '  the floor: reading the recording, and no analysis' "$(ratio timehist.s reading.s)" x
figure '  reading it beside all of the analysis' "$(ratio timehist.s overlapped.s)" x
figure "  report's CPU time, if all CPUs shared it evenly" "$(calc "$(ratio timehist.s report.cpu) * $(nproc)")" x
figure "  report on $(nproc) threads, against one" "$(ratio one_thread.s report.s)" x
for verb in why html load; do
	figure "$verb with stacks, against its time without" "$(ratio "stacks_$verb.s" "$verb.s")" x
done
at_least 'path' "$(ratio timehist.s path.s)" 3 x
at_least 'html' "$(ratio timehist.s html.s)" 1.5 x
figure "  its CPU time, if all CPUs shared it evenly" "$(calc "$(ratio timehist.s html.cpu) * $(nproc)")" x
at_least 'a GROUP BY over thread_state' "$(ratio timehist.s sums.s)" 0.5 x
at_least 'load, against latency' "$(ratio latency.s load.s)" 1.5 x
floor() { rm -f rows.db && measure rows_alone sqlite3 rows.db "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
	ATTACH 'whole.db' AS whole; CREATE TABLE copy AS SELECT * FROM whole._timeslice"; }
alternate latency floor
figure "  the floor: sqlite3 copying load's row for each switch" "$(ratio latency.s rows_alone.s)" x
at_most 'peak memory of report, why, whatif and load' \
	"$(for name in report why whatif load; do median "$name.mb"; done | sort -g | tail -n 1)" 32 MB

# The recorder's main thread lives throughout, so its few rows are sought in all of the timeline.
utid=$(value a.dat 'SELECT min(utid) FROM thread JOIN process USING (upid) WHERE is_self AND tid = pid AND thread.end_ts IS NULL')
busy_utid=$(value a.dat 'SELECT utid FROM thread_summary ORDER BY voluntary DESC LIMIT 1')
middle_ts=$(value a.dat 'SELECT (start_ts + end_ts) / 2 FROM focus')
rows() { measure "$1" percept sql a.dat --format csv "SELECT * FROM thread_state WHERE $2"; }
thread() { rows thread "utid = $utid"; }
busy() { rows busy "utid = $busy_utid"; }
moment() { rows moment "ts BETWEEN $middle_ts AND $middle_ts + 1000000"; }
again() { measure again perf sched -i perf.data timehist -s; }
moment
alternate again thread busy moment
at_least "one thread's rows, with a cache" "$(ratio again.s thread.s)" 20 x
figure "  a ping-pong thread's, which are half of all" "$(ratio again.s busy.s)" x
at_least "one millisecond's rows" "$(ratio again.s moment.s)" 20 x

slowest=0
for verb in report concurrency processes threads cpus latency waits events 'show sched-pipe' why path; do
	read -r -a words <<<"$verb"
	measure "first-${words[0]}" percept "${words[0]}" whole.db "${words[@]:1}"
	slowest=$(printf '%s\n' "$slowest" "$(median "first-${words[0]}.s") ${words[0]}" | sort -g | tail -n 1)
done
at_most "the slowest report's first run (${slowest#* })" "${slowest% *}" 1 s
wall_ns=$(value whole.db 'SELECT wall_ns FROM focus')
tenth() { measure tenth percept threads whole.db --from $((wall_ns * 8 / 10))ns --to $((wall_ns * 9 / 10))ns; }
most() { measure most percept threads whole.db --from 1ns; }
alternate tenth most
figure 'a window of a tenth, against the whole' "$(ratio tenth.s most.s)" x
