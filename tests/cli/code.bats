#!/usr/bin/env bats
# The reports and exports of user stacks. Each expected time is in the script.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	job a.jsonl 300ms
}

# job FILE T: the path is parse for T, the socket for 600ms and the disk for 100ms. hash is off it.
job() {
	story "$1" 'cpus 4' \
		'app --key=s3cret: stack main@/s3cret/app.c:5; thread hot; thread cool; join; stack main@/s3cret/app.c:9 > commit@db.c:40; on file sync /s3cret/wal; disk 100ms' \
		'hot: stack run > hash@app.c:20; system 800ms' \
		"cool: stack run@app.c:1 > ns::parse(int)@app.c:30; work $2; stack run@app.c:2 > [jit]!fetch /s3cret/a.js; on socket read 10.9.8.7:80; repeat 20; net 30ms; end"
}

@test "code ranks functions by the critical path, or by what is asked" {
	equal "$(report '[.functions[:3][] | [.function, .critical_ns / 1e6, .share]]' code a.jsonl)" \
		'[["fetch /s3cret/a.js",600,0.6],["ns::parse(int)",300,0.3],["commit",100,0.1]]'
	equal "$(report '.functions[0] | [.function, .user_ns, .system_ns]' code a.jsonl --by running)" '["hash",0,800000000]'
	equal "$(report '.functions[0] | [.function, .total_critical_ns]' code a.jsonl --total)" '["run",900000000]'
	equal "$(report '.functions[0] | [.function, .critical_ns]' code a.jsonl --from 950ms)" '["commit",50000000]'
	contains "$(output_of percept code a.jsonl)" 'The most CPU time, 800ms, goes to hash, which is not on the path.'
	echo '{"type":"anomaly","name":"samples_lost","count":7}' >>a.jsonl
	contains "$(output_of percept code a.jsonl)" 'The recording lost 7 more.'
}

@test "code that a JIT compiler has not named gets the flags that would name it" {
	story b.jsonl 'node: stack main > [jit]![jit]; work 900ms; stack main; work 100ms'
	text=$(output_of percept code b.jsonl | xargs -0 echo | tr -s ' \n' ' ')
	contains "$text" '90% is in code that a JIT compiler has not named: record again with node --perf-basic-prof'
	[[ $text != *--func* ]]
}

@test "one function has callers, callees, lines and waits" {
	equal "$(report '[.callees[] | [.function, .running_ns / 1e6, .blocked_ns / 1e6]]' code a.jsonl --func run)" \
		'[["fetch /s3cret/a.js",0,600],["ns::parse(int)",300,0],["hash",800,0]]'
	equal "$(report '[.lines[] | [.line, .critical_ns / 1e6, .blocked_ns / 1e6]]' code a.jsonl --func main)" '[[9,100,100],[5,0,900]]'
	equal "$(report '[.callers[0].function, .callers[0].line, .callees[].function, .objects[].object]' code a.jsonl --func commit)" \
		'["main",9,null,"/s3cret/wal"]'
	contains "$(output_of percept code a.jsonl --func parse)" 'ns::parse(int), with all that it calls, ran for 300ms'
	fails 1 'fits 2 functions' percept code a.jsonl --func '[hm]a*'
	fails 1 'Give one of: commit' percept code a.jsonl --func COMM
	fails 1 'no sampled function' percept code a.jsonl --func absent
}

@test "whatif --speedup-func gains only where the function is on the path" {
	gain() {
		report '.whatif[0] | (.baseline_ns - .estimate_ns) / 1e6 | round' whatif a.jsonl --speedup-func "$1"
	}
	equal "$(gain hash=2)" 0
	equal "$(gain commit=2)" 50
	# Half of parse is 150ms, but hash then ends last, only 100ms sooner than the socket did.
	equal "$(gain parse=2)" 100
	contains "$(percept whatif a.jsonl --speedup-func absent=2 2>&1)" 'no sample has that function'
	fails 2 FACTOR percept whatif a.jsonl --speedup-func parse
}

@test "a service is ranked by running time" {
	story s.jsonl 'attach 1s' 'requests q 2ms' 'server: repeat 4; thread w; end; join' 'w: forever; stack take; receive q; stack serve; work 1ms; end'
	equal "$(report '.functions[0] | [.function, .critical_ns]' code s.jsonl)" '["serve",null]'
	contains "$(output_of percept code s.jsonl)" 'This is a service'
	fails 1 'no critical path' percept export s.jsonl --format folded --weight critical
}

@test "a recording with no stacks gets the remedy" {
	story p.jsonl 'app: work 20ms'
	fails 1 '--profile +code' percept code p.jsonl
	fails 1 '--profile +code' percept export p.jsonl --format pprof -o p.pb.gz
	[ ! -e p.pb.gz ]
	equal "$(report '.threads[0].user_ns' threads p.jsonl)" null
	fails 2 'critical, running or blocked' percept code a.jsonl --by heat
	fails 2 'folded or pprof' percept export a.jsonl --format chrome --weight running
}

@test "waits groups by object and by stack" {
	equal "$(report '[.objects[] | [.object_kind, .object, .count, .total_ns / 1e6]]' waits a.jsonl)" \
		'[["child",null,1,900],["socket","10.9.8.7:80",20,600],["file","/s3cret/wal",1,100]]'
	contains "$(output_of percept waits a.jsonl | tr -s ' ')" 'commit (db.c:40) < main fdatasync /s3cret/wal 100ms 100ms 1'
}

@test "threads and processes have user and system time" {
	equal "$(report '[.threads[] | [.user_ns, .system_ns]]' threads a.jsonl)" '[[0,800000000],[300000000,0],[null,null]]'
	equal "$(report '.processes[0] | [.user_ns / 1e6, .system_ns / 1e6] | map(round)' processes a.jsonl)" '[300,800]'
	equal "$(report '.programs[0].system_ns / 1e6 | round' processes a.jsonl --by program)" 800
}

@test "diff names the function that changed" {
	job b.jsonl 900ms
	equal "$(report '[.functions[] | [.function, .change_ns / 1e6, .critical_change_ns / 1e6]]' diff a.jsonl b.jsonl)" '[["ns::parse(int)",600,600]]'
	equal "$(report '.functions + .blocked_functions' diff a.jsonl a.jsonl)" '[]'
}

@test "folded has stacks with --weight, and else the process tree" {
	equal "$(percept export a.jsonl --format folded --weight critical)" 'app;main;commit;fdatasync;[file /s3cret/wal] 100000000
app;run;fetch /s3cret/a.js;read;[socket 10.9.8.7:80] 600000000
app;run;ns::parse(int) 300000000'
	contains "$(output_of percept export a.jsonl --format folded --weight running)" 'app;run;hash;[kernel] 800000000'
	contains "$(output_of percept export a.jsonl --format folded)" 'app;[hot];running 800000000'
}

@test "Go's pprof reads the profile" {
	command -v go >/dev/null || skip_unless_ci "there is no go"
	percept export a.jsonl --format pprof -o a.pb.gz
	top() {
		go tool pprof -top -unit ms "$@" a.pb.gz | awk '$1 ~ /^[0-9]+ms$/ { print $1, $4, $6 }' | paste -sd ,
	}
	equal "$(top)" '600ms 600ms read,300ms 300ms ns::parse(int),100ms 100ms fdatasync'
	equal "$(top -sample_index running -tagfocus thread=hot)" '800ms 800ms hash'
	contains "$(go tool pprof -top -lines -cum a.pb.gz)" 'commit db.c:40'
}

@test "samples go through JSON Lines and come back the same" {
	percept export a.jsonl --format jsonl -o out.jsonl
	for table in sample stack stack_frame wait_object stack_sample function_summary; do
		equal "$(query out.jsonl "SELECT * FROM $table")" "$(query a.jsonl "SELECT * FROM $table")"
	done
	for frames in '[7]' '{}' '[{"fn":"f"}]' '[{"line":-1}]' '[{"file_hex":"x"}]' '[{"inlined":2}]'; do
		echo "{\"type\":\"sample\",\"tid\":1,\"frames\":$frames}" >bad.jsonl
		fails 1 'line 1' percept code bad.jsonl --no-cache
	done
}

@test "the stacks in a database of format 3 are still read" {
	install -m 644 "$ROOT/tests/fixtures/database-3.db" old.db
	equal "$(percept export old.db --recording 3 --from 1ms --format folded --weight critical)" 'store;main;commit;fdatasync;[file /db/wal] 4000000
store;main;pack 11000000'
}

@test "--no-argv leaves no argument, path or address in any output" {
	percept load a.jsonl -o a.db --full
	for format in perfetto chrome otlp folded 'folded --weight blocked' pprof csv clickhouse; do
		# shellcheck disable=SC2086 # several words
		percept export a.db --format $format --no-argv -o "out-${format// /}"
	done
	percept export a.jsonl --format jsonl --no-argv -o out-jsonl
	percept html a.db --no-argv --baseline a.db -o out-html
	gzip -dc <out-pprof >out-pprof-plain
	run -1 grep -rlE 's3cret|10\.9\.8\.7' out-*
	contains "$(cat out-csv/stack_frame.csv)" 'fetch a.js'
	contains "$(query a.db 'SELECT object FROM stack_sample')" s3cret
}

@test "names are inert in every output" {
	sed -i 's|"commit"|"=c\\u001b]0;\\n</script>"|; s|/s3cret/wal|\\u001b[2J|' a.jsonl
	job b.jsonl 300ms
	for command in code 'code --total' 'code --func =c*' 'code --func main' waits 'diff b.jsonl' 'code --format json' \
		'export --format folded --weight blocked'; do
		read -ra words <<<"$command"
		shown=$(output_of percept "${words[@]}" a.jsonl)
		contains "$shown" ']0'
		lacks "$shown" $'\e'
	done
	contains "$(output_of percept code a.jsonl --format csv)" "'=c"
	equal "$(percept export a.jsonl --format folded --weight blocked | grep -c '^app;main;=c[^;]*;fdatasync;[^;]* 100000000$')" 1
	lacks "$(percept export a.jsonl --format pprof | gzip -dc | tr -cd '[:print:]')" "]0;</script>"
	percept html a.jsonl --baseline b.jsonl -o a.html
	lacks "$(cat a.html)" ']0;\n</script>'
}

@test "a goroutine that moves between Go's threads is one serial finding, and their parking is no lock" {
	local park='stack runtime.stopm > runtime.notesleep > runtime.futexsleep' run='stack main.main > main.render; work 20ms'
	story go.jsonl "[main] shop: thread one; thread two; repeat 20; $run; send a; $park; receive c; end; join" \
		"[one] shop: repeat 20; $park; receive a; $run; send b; end" "[two] shop: repeat 20; $park; receive b; $run; send c; end"
	equal "$(query go.jsonl 'SELECT kind, function, (cost_ns + 5e6) / 10000000 >= 59 FROM finding')" serial,main.render,1
}

@test "V8's tiers of a function are one function" {
	story a.jsonl 'node: stack [jit]!JS:~build /a.js; work 100ms; stack [jit]!JS:^build /a.js; work 100ms; stack [jit]!JS:*build /a.js; work 100ms'
	equal "$(report '[.functions[] | select(.function) | [.function, .running_ns / 1e6]]' code a.jsonl)" '[["JS:build /a.js",300]]'
	contains "$(percept code a.jsonl --func build)" 300ms
}

@test "a finding says when its function's time is the kernel's" {
	story a.jsonl 'app: stack main > fill; repeat 10; system 40ms; work 10ms; end'
	contains "$(report '.findings[0].text' why a.jsonl)" 'in fill, and most of it in the kernel'
	contains "$(report '.findings[0].suggestion' why a.jsonl)" 'page faults'
	story a.jsonl 'app: stack main > fill; repeat 10; system 10ms; work 40ms; end'
	[[ $(report '.findings[0].text' why a.jsonl) == *'in fill' ]]
}

@test "the busiest function is said to be off the path only if most of it is" {
	story a.jsonl 'app: repeat 10; stack main > fetch; net 80ms; stack main > render; work 20ms; end'
	said=$(output_of percept code a.jsonl)
	contains "$said" 'is in fetch.'
	[[ $said != *'The most CPU time'* ]]
}

# The lock is always held, so the run takes 4,000 times as long as one hold.
@test "a faster function under a spin lock shortens the spinning too, with a warning" {
	story a.jsonl 'app: thread t; thread t; join' \
		't: spinning pause; repeat 2000; stack run > check; work 80us~20%; stack run > lock_book; lock; stack run > match; work 400us~20%; unlock; end'
	equal "$(report '.whatif[0] | .lower_ns <= 8.1e8 and .estimate_ns < 1e9' whatif a.jsonl --speedup-func match=2)" true
	contains "$(percept whatif a.jsonl --speedup-func match=2 2>&1)" 'Threads spun for a lock'
}

@test "Python's global lock is named" {
	story a.jsonl '[main] python3: repeat 3; thread worker; end; join' \
		'worker-{}: repeat 50; stack run > step; on futex wait _PyRuntime+0x1b0; lock; work 5ms; unlock; end'
	contains "$(report '.findings[0].text' why a.jsonl)" "took turns at Python's global lock (_PyRuntime+0x1b0)"
}

# library_calls FILE T: parse spends T in each of three library functions.
library_calls() {
	story "$1" "app: stack main > render; work 400ms; $(printf "stack main > parse > libc.so.6!%s; work $2; " strtod memchr memcpy) stack main; work 10ms"
}

@test "a function whose time is spread over library calls heads code, and is named by diff" {
	library_calls b.jsonl 300ms
	library_calls c.jsonl 100ms
	text=$(output_of percept code b.jsonl | tr -s ' \n' ' ')
	[[ $text =~ largest\ part,\ (89.|90.)ms,\ is\ in\ parse\ and\ the\ library\ code.*--func\ parse ]]
	equal "$(report '.calling_functions | map([.function, (.change_ns / 1e7 | round)])' diff b.jsonl c.jsonl)" '[["parse",-60]]'
	contains "$(output_of percept diff b.jsonl c.jsonl)" 'with the library code that they call'
}

@test "a library function is not said to work for a caller that has little of its critical time" {
	story b.jsonl '[main] app: thread helper; stack main > rebuild > libc.so.6!memcpy; work 200ms; stack main > rest; work 600ms; join' \
		'helper: stack run > lookup > libc.so.6!memcpy; work 600ms'
	equal "$(query b.jsonl "SELECT user_caller IS NULL, critical_ns / 10000000 IN (19, 20) FROM function_summary WHERE function = 'memcpy'")" 1,1
}

@test "Go's standard library works for its caller" {
	story b.jsonl 'app: stack main.main@main.go:3 > main.upsert@shard.go:26 > sort.partition@zsort.go:157; work 500ms'
	equal "$(query b.jsonl 'SELECT function, line FROM finding')" main.upsert,26
}

@test "a writer that stops all readers is named with its lock, and is no garbage collector" {
	story b.jsonl '[main] app: thread updater; thread reader; thread reader; join' \
		'updater: repeat 20; stack run > wait_for_change; sleep 10ms; stack run > rebuild@routes.c:10; work 30ms; barrier routes 3; end' \
		'reader: repeat 20; stack run > lookup@routes.c:17; work 12ms; stack run > lookup@routes.c:15; barrier routes 3; end'
	equal "$(query b.jsonl 'SELECT kind, function, line, object FROM finding WHERE rank = 1')" pause,rebuild,10,routes
	contains "$(report '.findings[0].text' why b.jsonl)" 'The others waited at routes in lookup (routes.c:15)'
	contains "$(report '.findings[0].suggestion' why b.jsonl)" 'as a writer does. Do that work without the lock'
}

@test "Python's time, callers and callees are those of its functions, and not of its interpreter" {
	eval='libpython3.12.so!_PyEval_EvalFrameDefault'
	story a.jsonl "python3: stack [jit]!py::commit:/srv/app.py > $eval > [jit]!py::diff:/srv/app.py > $eval > [jit]!py::match:/usr/lib/python3.12/difflib.py > $eval > libpython3.12.so!_PyObject_Free; work 300ms"
	equal "$(query a.jsonl 'SELECT function FROM function_summary WHERE running_ns')" py::match:/usr/lib/python3.12/difflib.py
	equal "$(report '.findings[0].function' why a.jsonl)" py::diff:/srv/app.py
	equal "$(report '[.callers[0].function, .callees[0].function] | join(" ")' code a.jsonl --func diff)" \
		'py::commit:/srv/app.py py::match:/usr/lib/python3.12/difflib.py'
}

@test "a main thread that consumes what a thread with other code makes is no peer of it" {
	story a.jsonl 'app: stack main > train; thread loader; repeat 100; receive q; work 3ms; end; join' \
		'[loader] app: stack run > decode; repeat 100; work 6ms; send q; end'
	equal "$(query a.jsonl 'SELECT kind, function FROM finding')" pipeline_bottleneck,decode
}

@test "behind a spinning barrier, the straggler's function is the one that its peer runs less" {
	story a.jsonl 'app: thread one; thread two; join' \
		'[one] solver: spinning pause; repeat 200; stack run > relax; work 2500us; stack run > meet; barrier b 2; end' \
		'[two] solver: spinning pause; repeat 200; stack run > relax; work 2500us; stack run > edges; work 4ms; stack run > meet; barrier b 2; end'
	[[ $(report '.findings[0].text' why a.jsonl) =~ (9[0-9]|100)%\ was\ in\ edges ]]
}

@test "an offset in a stripped file names no wait, and sends nobody to the list of functions" {
	story a.jsonl 'app: stack app+0x10 > app+0x6420; sleep 300ms; stack app+0x10 > app+0x4290; work 400ms'
	equal "$(query a.jsonl "SELECT kind, function, text GLOB '*app+0x*', evidence GLOB 'percept code*' FROM finding ORDER BY 1" | xargs)" \
		'serial,app+0x4290,1,0 sleep_polling,app+0x6420,0,0'
}

@test "a main thread that takes turns with another of its process is called a thread" {
	story a.jsonl '[main] app: thread echo; repeat 300; work 2ms; send ping; receive pong; end; join' \
		'[echo] app: repeat 300; receive ping; work 1ms; send pong; end'
	contains "$(report '.findings[0].text' why a.jsonl)" '2 "app" threads took turns'
}
