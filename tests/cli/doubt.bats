#!/usr/bin/env bats
# Taking information out of a trace may widen an answer or make it unknown. It never makes it
# confidently different.
load ../common

PROGRAMS=(
	$'make -j2: repeat 10; slots 2; spawn cc; end; join; spawn ld; join\ncc: work 30ms~50%\nld: work 200ms'
	$'app: thread nap; repeat 5; thread w; end; join\nnap: repeat 20; sleep 15ms; work 1ms; end\nw: work 60ms~20%'
	$'sh: spawn source; spawn sink; join\nsource: repeat 40; disk 5ms~50%; work 1ms; send 1; end\nsink: repeat 40; receive 1; work 2ms; end'
	$'app: repeat 3; thread w; end; join\nw: repeat 30; lock; work 3ms~30%; unlock; work 100us; end'
	$'app: background hog; repeat 20; net 10ms~50%; work 1ms; end; exit_group\nhog: work 1h'
)

# each_answer FILTER: for each program, what is left of its events after the filter must agree with all of them.
each_answer() {
	local seed
	for seed in "${!PROGRAMS[@]}"; do
		story whole.jsonl "cpus $((2 + seed % 2))" "seed $((seed + 1))" "${PROGRAMS[seed]}"
		jq -c "del(.seq) | $1" whole.jsonl >part.jsonl
		echo "program $seed"
		same_times && same_prediction && same_diagnosis || return
	done
}

same_times() {
	local sql='SELECT tid, running_ns, runnable_ns FROM thread_summary JOIN thread USING (utid) ORDER BY 1'
	query whole.jsonl "$sql" >whole.csv
	query part.jsonl "$sql" >part.csv
	equal "$(join -t, whole.csv part.csv | awk -F, '{ n++ } $4 > $2 || $5 > $3 { print "more than the truth:", $0 } END { print (n > 0) }')" 1
}

same_prediction() {
	local sql='SELECT cpus, estimate_ns, lower_ns, upper_ns FROM whatif WHERE cpus IN (1, 2, 16) ORDER BY 1'
	equal "$(paste -d, <(query whole.jsonl "$sql") <(query part.jsonl "$sql") |
		awk -F, '$2 < $7 || $2 > $8 { print "beyond the bounds:", $0 } END { print NR }')" 3
}

same_diagnosis() {
	local sql="SELECT v.confidence, verdict, kind, t.tid FROM verdict v LEFT JOIN finding f ON rank = 1 LEFT JOIN thread t USING (utid)"
	local whole part
	whole=$(query whole.jsonl "$sql") && part=$(query part.jsonl "$sql") || return
	contains "$whole" high,
	[[ $part == low,@(findings|cannot_tell),* ]] || equal "${part#*,}" "${whole#*,}"
}

INTERRUPTS='select(.type | test("irq|timer") | not)'

@test "without flags" {
	each_answer 'if .cpu then .context = "unknown" else . end'
}

@test "without the events of interrupts" {
	each_answer "$INTERRUPTS"
}

@test "without either" {
	each_answer "$INTERRUPTS"' | if .cpu then .context = "unknown" else . end'
}

@test "without the events of timers" {
	each_answer 'select(.type | test("timer") | not)'
}

@test "without flags, and without the ends of interrupts" {
	each_answer 'select(.type | test("(irq|timer)_exit") | not) | if .cpu then .context = "unknown" else . end'
}

@test "without forks, a wait for what may be a child is in doubt" {
	story whole.jsonl 'cpus 1' 'app: repeat 4; spawn w; end; join; work 10ms' 'w: work 50ms'
	jq -c 'del(.seq) | select((.type | test("fork|scope|task") | not) and .key != "scoped" and .key != "await_start")' whole.jsonl >part.jsonl
	equal "$(report '.whatif[0].lower_ns <= 60e6' whatif part.jsonl --select app --cpus 8)" true
	equal "$(report '.verdict[0].confidence' why part.jsonl --select app)" low
}

@test "without wake-ups" {
	each_answer 'select(.type != "waking")'
}

@test "without one CPU" {
	each_answer 'select(.cpu != 1)'
}

@test "without a stretch of time" {
	each_answer 'if .cpu and .ts > 1050000000 and .ts < 1150000000 then {type: "lost", ts, cpu} else . end'
}

@test "a guessed waker widens a prediction to both readings" {
	# nap's sleep ends by a timer while w runs. It takes 100 ms on any number of CPUs.
	story whole.jsonl 'cpus 1' 'app: thread nap; repeat 3; thread w; end; join' 'nap: work 1ms; sleep 89ms; work 10ms' 'w: work 32ms'
	jq -c "del(.seq) | $INTERRUPTS"' | if .cpu then .context = "unknown" else . end' whole.jsonl >part.jsonl
	holds part.jsonl 'lower_ns <= 33e6 AND upper_ns >= 100e6 FROM whatif WHERE cpus = 8'
	contains "$(percept path part.jsonl 2>&1)" guessed
}
