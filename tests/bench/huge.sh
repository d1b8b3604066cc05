#!/bin/bash
# generated traces of 256 CPUs, 100,000 threads and 50 million switches, and of 8,192 CPUs
source "$(dirname "$0")/lib/harness.bash"
need_tracing
switches=$(sized 50000000 200000)
flood 256 100000 "$switches" >huge.dat
record pipe.dat -- "${PIPE[@]}" "$(sized 3000000 3000)"
pipe_switches=$(value pipe.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")

for name in pipe huge; do
	measure "load-$name" percept load $name.dat -o $name.db
	measure "reading-$name" percept sql $name.dat --no-cache 'SELECT 1'
	measure "why-$name" percept why $name.dat --no-cache
done
measure whatif-huge percept whatif huge.db
measure processes percept processes huge.db
for verb in load why; do
	figure "$verb" "$(median "$verb-huge.s")" s
	at_most "  its time for a switch, against the ping-pong's" \
		"$(calc "$(ratio "$verb-huge.s" "$verb-pipe.s") * $pipe_switches / $switches")" 1.5 x
done
figure "  the floor: reading alone, against all of the ping-pong's why" \
	"$(calc "$(ratio reading-huge.s why-pipe.s) * $pipe_switches / $switches")" x
for verb in load why whatif; do
	at_most "peak memory of $verb" "$(median "$verb-huge.mb")" 256 MB
done
figure 'processes, with 100,000 of them' "$(median processes.s)" s
rm huge.*

flood 8192 20000 "$(sized 600000 20000)" >wide.dat
cpus() { measure cpus percept cpus wide.dat --no-cache; }
report() { measure report percept report wide.dat --no-cache; }
RUNS=$((RUNS < 3 ? RUNS : 3)) alternate cpus report
at_most 'cpus on 8,192 CPUs, against report' "$(ratio cpus.s report.s)" 2 x
