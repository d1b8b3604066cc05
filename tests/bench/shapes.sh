#!/bin/bash
# a real build, one on 64 CPUs and a busy server, so that the ping-pong is not the only shape
source "$(dirname "$0")/lib/harness.bash"
need_tracing

# percept's own sources, recorded as a user would: with stacks and arguments.
compile=(make -s -B -C "$ROOT" -j"$(nproc)" BUILD="$WORK/objects" CFLAGS=-O0
	"$WORK/objects/$(sized internal.a common/base/text.o)")
PROFILE=+code record make.dat -- "${compile[@]}"
measure theirs perf sched record -o make.data -- "${compile[@]}"
our_make() { measure our_make percept report make.dat --no-cache; }
their_make() { measure their_make perf sched -i make.data timehist -s; }
alternate our_make their_make
figure "a real build's processes" "$(value make.dat 'SELECT count(*) FROM focus_process')"
figure 'report, against timehist -s' "$(ratio their_make.s our_make.s)" x

# This build is simulated, so perf has no file of it, and only what follows the reading is timed.
simulate >build.jsonl <<EOF
cpus 64
scheduler per-cpu
make -j80: repeat $(sized 4000 100); slots 80; work 200us; spawn gcc; end; join; spawn ld; join
gcc -c {}.c: work 1ms; spawn cc1; join; spawn as; join
cc1 {}.c: repeat 20; disk 100us~80%; work 10ms~90%; end
as {}.s: work 5ms~50%; disk 200us
ld: repeat 500; disk 100us~50%; work 2ms; end
EOF
record pipe.dat -- "${PIPE[@]}" "$(sized 300000 3000)"
rm pipe.dat.db
for file in build.jsonl pipe.dat; do
	sample "switches-$file" "$(value $file "SELECT count FROM event_count WHERE name = 'sched_switch'")"
done
build() { cp build.jsonl.db copy.db && measure build percept why copy.db; }
pipe() { cp pipe.dat.db copy.db && measure pipe percept why copy.db; }
alternate build pipe
figure "the simulated build's switches" "$(median switches-build.jsonl)"
figure 'why, on its cache' "$(median build.s)" s
figure "its time for a switch, against the ping-pong's" \
	"$(calc "$(ratio build.s pipe.s) * $(ratio switches-pipe.dat switches-build.jsonl)")" x

source "$ROOT/tests/bench/lib/postgres.bash"
server=''
cleanup() { [ -z "$server" ] || postgres_stop; }
postgres_create busy
postgres_start busy
clients=("$POSTGRES/pgbench" -n -S -c 8 -t "$(sized 20000 100)")
percept start server.dat --session "$SESSION" --profile -code --pid "$server" 2>/dev/null
measure clients "${clients[@]}"
measure stop percept stop --session "$SESSION"
measure theirs perf sched record -o perf.data -- "${clients[@]}"
report() { measure report percept report server.dat --no-cache; }
one_thread() { PERCEPT_THREADS=1 measure one_thread percept report server.dat --no-cache; }
timehist() { measure timehist perf sched -i perf.data timehist -s; }
alternate report one_thread timehist
figure "the server's switches" "$(value server.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")"
figure 'report, against timehist -s' "$(ratio timehist.s report.s)" x
figure "report on $(nproc) threads, against one" "$(ratio one_thread.s report.s)" x
