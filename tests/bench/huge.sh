#!/bin/bash
# generated traces of 256 CPUs, 100,000 threads and 50 million switches, of 8,192 CPUs, and of a million samples
source "$(dirname "$0")/lib/harness.bash"
need_tracing
switches=$(sized 50000000 200000)
flood 256 100000 "$switches" >huge.dat
record pipe.dat -- "${PIPE[@]}" "$(sized 3000000 3000)"
pipe_switches=$(value pipe.dat "SELECT count FROM event_count WHERE name = 'sched_switch'")
flood 2 4 "$(sized 6000000 6000)" >narrow.dat

for name in pipe huge narrow; do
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
	figure '  against the same trace of 2 CPUs and 4 threads' \
		"$(calc "$(ratio "$verb-huge.s" "$verb-narrow.s") * $(sized 6000000 6000) / $switches")" x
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

simulate >samples.jsonl <<EOF
cpus 64
main: stack main; repeat 64; thread worker; end; join
worker: repeat $(sized 2000 5); stack run > parse; work 30ms~50%; stack run > add; work 15ms~50%; lock; work 100us; unlock; sleep 1ms; end
EOF
figure 'samples' "$(value samples.jsonl 'SELECT count(*) FROM sample')"
measure page percept html samples.jsonl -o a.html
figure '  html, on their cache' "$(median page.s)" s
at_most '  its peak memory' "$(median page.mb)" 256 MB
