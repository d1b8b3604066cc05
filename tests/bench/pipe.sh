#!/bin/bash
# a pipe ping-pong, against perf sched
source "$(dirname "$0")/lib/harness.bash"
need_tracing
loops=$(sized 300000 3000)

# trip NAME: the microseconds of a round trip, by the workload's own clock.
trip() { sample "$1.us" "$(awk '/usecs\/op/ { print $1 }' "$1.out")"; }
bare() { measure bare "${PIPE[@]}" "$loops" && trip bare; }
ours() { measure ours percept run --session "$SESSION" -o a.dat -- "${PIPE[@]}" "$loops" && trip ours; }
theirs() { measure theirs perf sched record -o perf.data -- "${PIPE[@]}" "$loops" && trip theirs; }
alternate bare ours theirs
added=$(calc "$(median ours.us) - $(median bare.us)")
figure 'a round trip, not recorded' "$(median bare.us)" us
figure 'added by percept' "$added" us
at_most "added cost, against perf's" "$(calc "$added / ($(median theirs.us) - $(median bare.us))")" 0.4 x
switches=$(value a.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")
figure 'bytes for each switch' "$(calc "$(bytes a.dat) / $switches")"
at_least "perf's file, against ours" "$(calc "$(bytes perf.data) / $(bytes a.dat)")" 25 x

our_true() { measure our_true percept run --session "$SESSION" -o true.dat -- true; }
their_true() { measure their_true perf sched record -o true.data -- true; }
alternate our_true their_true
figure 'recording "true", with its report' "$(median our_true.s)" s
at_most "against perf's" "$(ratio our_true.s their_true.s)" 0.12 x

report() { rm -f a.dat.db && measure report percept report a.dat; }
timehist() { measure timehist perf sched -i perf.data timehist -s; }
load() { measure load percept load a.dat -o whole.db; }
latency() { measure latency perf sched -i perf.data latency; }
alternate report timehist load latency
figure 'report, with no cache' "$(median report.s)" s
at_least 'its speed, against timehist -s' "$(ratio timehist.s report.s)" 5 x
figure 'load' "$(median load.s)" s
at_least 'its speed, against latency' "$(ratio latency.s load.s)" 1 x
at_most 'peak memory of either' "$(printf '%s\n' "$(median report.mb)" "$(median load.mb)" | sort -g | tail -n 1)" 48 MB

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
