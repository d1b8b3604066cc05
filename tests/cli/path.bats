#!/usr/bin/env bats
# The critical path, on simulated machines.
load ../common
load diagnosis

chain() {
	report '.chain[] | "\(.command):\(.dur / 1e6)"' path a.jsonl "$@" | xargs
}

@test "the path follows the last child, through the disk, and to a selected process's end" {
	story a.jsonl 'make: work 10ms; spawn short; spawn long; join; work 5ms' 'short: work 20ms' 'long: work 30ms; disk 40ms; work 10ms'
	equal "$(chain)" 'make:10 long:80 make:5'
	equal "$(report '.totals[0] | [.program, .state, .dur]' path a.jsonl --to 79ms)" '["long","disk",39000000]'
	equal "$(chain --select short)" 'make:10 short:20'
}

@test "an outside process is on the path only for as long as it was waited for" {
	story a.jsonl 'client: work 30ms; receive 1; work 10ms' 'outside daemon: sleep 50ms; work 20ms; send 1'
	equal "$(query a.jsonl 'SELECT name, state, dur / 1000000 FROM critical_path JOIN thread USING (utid) ORDER BY ts' | xargs)" \
		'client,Running,30 daemon,S,20 daemon,Running,20 client,Running,10'
}

@test "after exit_group, the path starts at the thread that ended the process" {
	story a.jsonl 'cpus 4' 'app: background ticker; repeat 10; disk 20ms; end; exit_group' 'ticker: work 1h'
	equal "$(query a.jsonl "SELECT name, dur / 1000000 FROM path_summary JOIN thread USING (utid) WHERE dur > 1e6")" app,200
	equal "$(findings) $(ledger)" 'io_bound,app used,200 disk,600'
}

@test "a wait that times out and is taken up again is one wait" {
	story a.jsonl 'app: thread worker; timeout 7ms; join' 'worker: work 200ms'
	equal "$(findings) $(costs)" 'serial,worker serial,100,0,200'
	equal "$(report '.whatif[0].estimate_ns / 1e6' whatif a.jsonl --speedup worker=4)" 50
}

@test "short sleeps until a child has ended are a wait for it; only the rest of the last is the timer's" {
	story a.jsonl 'python: spawn child; poll 8ms' 'child: work 203ms'
	equal "$(query a.jsonl 'SELECT name, state, sum(dur) / 1000000 FROM critical_path JOIN thread USING (utid) GROUP BY 1, 2 HAVING sum(dur) >= 1e6' | xargs)" \
		'child,Running,203 python,S,5'
	equal "$(findings)" serial,child
}

@test "the ledgers of a window and of the rest add up to the whole's, wherever the edge falls" {
	local sql='SELECT bucket, core_ns FROM core_ledger' edge
	story a.jsonl 'python3: repeat 2; spawn gzip; poll 40ms; disk 15ms; end; sleep 20ms' 'gzip: work 130ms'
	for edge in 20 100 125 150 170 290 360; do
		{
			query a.jsonl "$sql" | sed 's/,/,-/'
			percept sql --format csv a.jsonl "$sql" --to "${edge}ms"
			percept sql --format csv a.jsonl "$sql" --from "${edge}ms"
		} >ledgers.csv
		equal "$edge $(awk -F, '{ sum[$1] += $2 } END { for (name in sum) if (sum[name]) print name; print (NR > 20) }' ledgers.csv)" "$edge 1"
	done
}

@test "in a window, the path is the whole run's, though a bystander is busier there" {
	story a.jsonl 'app: background hog; repeat 20; disk 10ms; work 1ms; end; exit_group' 'hog: work 1h'
	equal "$(percept sql --format csv a.jsonl "SELECT core_ns FROM core_ledger WHERE bucket = 'disk'" --to 110ms | tail -n 1)" 100000000
}

@test "a job that was attached to has a time of its own, and a service's path leads to no end" {
	story a.jsonl 'attach 1s' 'app: work 700ms'
	contains "$(percept why a.jsonl)" "or 1.00 for the job's own 500ms"
	contains "$(percept path a.jsonl)" 'takes 500ms. Only a step'
	story b.jsonl 'attach 1s' 'app: forever; work 1ms; sleep 9ms; end'
	contains "$(percept path b.jsonl)" 'No job ends here'
}

@test "show gives a thread's own life" {
	story a.jsonl 'app: work 10ms; thread worker; join; work 10ms' 'worker: work 30ms'
	contains "$(percept show a.jsonl worker)" '(30.0ms)'
}

@test "the early sleeps of a script's poll have no slack to tell" {
	story a.jsonl 'sh: spawn job; repeat 3; spawn sleep; slots 2; end; spawn sleep; join' 'job: work 170ms' 'sleep 0.05: sleep 50ms'
	equal "$(report '[.chain[].job]' path a.jsonl)" '["job","sleep 0.05"]'
	equal "$(report '.slack | length' path a.jsonl)" 0
}
