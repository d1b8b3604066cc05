#!/usr/bin/env bats
# --profile code: the stacks of running and blocked threads, and the objects of their waits.
# shellcheck disable=SC2016 # single quotes are for the inner shell
load ../common
load kernel
load code

PROGRAMS=$BATS_TEST_DIRNAME/programs

need_program() {
	command -v "$1" >/dev/null || skip_unless_ci "this test needs $1"
}

unwinder_pid() {
	pgrep -P "$(collector_pid)" -x percept-unwind
}

@test "running time is shared out as the program spent it, with lines and inlined frames" {
	record_code coded shares
	equal "$(usual_stack churn)" 'churn heavy shares main _start'
	equal "$(query a.dat "SELECT function, line, is_inlined FROM stack_frame WHERE depth < 2 AND stack_id =
		(SELECT stack_id FROM sample GROUP BY 1 ORDER BY count(*) DESC LIMIT 1) ORDER BY depth" | tail -n 1)" "heavy,$(line_of heavy),0"
	holds a.dat "min(is_inlined) AND sum(line = $(line_of churn)) > 0 FROM stack_frame WHERE function = 'churn'"
	# They burn 450 ms and 150 ms.
	holds a.dat "1.0 * sum($(samples_in heavy)) / sum($(samples_in shares)) BETWEEN 0.65 AND 0.85 FROM sample WHERE NOT is_blocked"
	holds a.dat "sum(is_cut) = 0 FROM sample JOIN stack USING (stack_id) WHERE $(samples_in shares)"
	equal "$(query a.dat "SELECT value FROM recording_fact WHERE key IN ('profile', 'sample_hz') ORDER BY key" | xargs)" 'procs,io,code 199'
}

@test "inlined lambdas are told apart by their lines, and a local method has its class" {
	need_program g++
	g++ -O2 -g -o lambdas "$PROGRAMS/lambdas.cc"
	record_code ./lambdas
	for name in first second; do
		lambdas+=("{lambda at line $(grep -n "auto $name =" "$PROGRAMS/lambdas.cc" | cut -d : -f 1)}")
	done
	equal "$(output_of percept code a.dat --by running --format json | jq -c '.tables.functions[:3] | map(.function) | [.[0], (.[1:] | sort)]')" \
		"[\"${lambdas[0]}\",[\"Table::fill\",\"${lambdas[1]}\"]]"
}

@test "a join has no address for a name, with or without the C library's debug file" {
	record_code pool even 1 200
	holds a.dat "count(*) > 0 AND count(o.name) = 0 FROM sample LEFT JOIN wait_object o USING (object_id) WHERE is_blocked AND call = 'futex'"
}

@test "a futex is named by its symbol, or else by its address" {
	heap_lock=$(record_code coded locks)
	equal "$(waits_in take_lock)" "futex,wait,futex,$heap_lock futex,wait,futex,cache_lock futex,wait,futex,table+0x40"
	equal "$(waits_in wait_by_number)" futex,wait,futex,plain_word
	equal "$(query a.dat "SELECT DISTINCT line, file GLOB '/*/coded.c' FROM stack_frame WHERE function = 'take_lock' AND stack_id IN
		(SELECT stack_id FROM sample WHERE is_blocked AND call = 'futex')")" "$(line_of take_lock),1"
}

# bats test_tags=arm64
@test "a file, a pipe, a socket and a child are named" {
	names=$(record_code coded objects)
	read -r child server client <<<"$names"
	equal "$(waits_in wait_for_file)" "flock,lock,file,$(pwd -P)/held"
	equal "$(waits_in wait_for_pipe)" "read,read,pipe,helper (pid $child)"
	equal "$(waits_in wait_for_client)" "accept,accept,socket,127.0.0.1:$server"
	[ "$(uname -m)" = aarch64 ] && call=ppoll || call=poll
	equal "$(waits_in wait_for_socket)" "$call,read,socket,127.0.0.1:$client"
	equal "$(waits_in wait_for_child)" "wait4,wait,child,$child"
}

@test "a descriptor that is used again never gets the other file's name" {
	[ "$(stat -f -c %T .)" != tmpfs ] || skip 'nothing waits for this file system'
	record_code coded syncs
	contains "$(waits_in sync_log)" "fdatasync,sync,file,$(pwd -P)/log"
	for name in first second; do
		holds a.dat "count(*) > 0 AND count(iif(name GLOB '*/$name', NULL, name)) = 0
			FROM sample LEFT JOIN wait_object USING (object_id) WHERE is_blocked AND $(samples_in "sync_$name")"
	done
}

@test "one long wait among 100,000 has its own stack, though /proc gives no frame pointer" {
	cc -O0 -g -D_GNU_SOURCE -pthread -o plain "$CODED_SOURCE"
	record_code ./plain rare
	equal "$(usual_stack rare_wait is_blocked)" 'rare_wait rare main _start'
	holds a.dat "count(*) > 0 FROM sample JOIN wait USING (utid) WHERE is_blocked AND $(samples_in rare_wait)
		AND dur > 2.5e8 AND sample.ts BETWEEN wait.ts AND wait.ts + dur"
}

# bats test_tags=arm64
@test "spinning, a signal's handler and a cut stack are seen for what they are" {
	record_code coded spins signalled deep
	holds a.dat "avg(is_pausing) > 0.8 FROM sample WHERE NOT is_blocked AND $(samples_in spin_on_pause)"
	holds a.dat "sum(is_pausing) = 0 FROM sample WHERE $(samples_in light)"
	holds a.dat "sum(in_kernel AND call = 'sched_yield') > 0 FROM sample WHERE $(samples_in spin_on_yield)"
	equal "$(usual_stack on_signal)" 'on_signal signalled main _start'
	# On arm64 the return address is at the bottom of the large frame, and so within the copy.
	[ "$(uname -m)" = aarch64 ] && frames='deep main' || frames=deep
	equal "$(usual_stack deep)" "$frames"
	holds a.dat "avg(is_cut) > 0.8 FROM sample JOIN stack USING (stack_id) WHERE $(samples_in deep)"
}

# bats test_tags=arm64
@test "a thread that slept before the recording has a stack, though its program is deleted" {
	cp "$(command -v coded)" gone
	start_asleep ./gone
	rm gone
	ours start a.dat --profile +code --pid $!
	ours snapshot b.dat
	ours stop
	equal "$(usual_stack take_lock)" 'take_lock asleep main _start'
	equal "$(waits_in take_lock)" futex,wait,futex,cache_lock
	holds b.dat 'count(*) = 1 FROM sample'
	equal "$(query a.dat "SELECT DISTINCT module FROM stack_frame WHERE function = 'main'")" "$(pwd -P)/gone"
}

@test "a stripped function is its module and offset, and a debug file beside it names it" {
	cp "$(command -v coded)" full
	objcopy --only-keep-debug full full.debug
	strip -o bare full
	objcopy --add-gnu-debuglink=full.debug bare linked
	record_code sh -c './bare light & ./linked light; wait'
	start=$(nm full | awk '$3 == "light" { sub(/^0+/, "", $1); print $1 }')
	holds a.dat "count(*) > 0 FROM stack_frame WHERE depth = 0 AND function = 'bare+0x$start'"
	holds a.dat "count(*) > 0 FROM stack_frame WHERE function = 'light' AND line > 0 AND module GLOB '*/linked'"
}

@test "short processes, a loaded library and another mount namespace have their names" {
	need_root
	cc -O1 -g -D_GNU_SOURCE -Dmain=plugin_main -shared -fPIC -pthread -o plugin.so "$CODED_SOURCE"
	echo '#include <dlfcn.h>
		int main(int argc, char **argv) { return ((int (*)(int, char **))dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_main"))(argc, argv); }' >host.c
	cc -o host host.c -ldl
	mkdir private
	record_code sh -c 'for i in $(seq 20); do coded brief; done; ./host light
		unshare -m sh -c "mount -t tmpfs none private && cp $(command -v coded) private/hidden && private/hidden deep"'
	holds a.dat "count(DISTINCT utid) >= 10 FROM sample WHERE is_blocked AND $(samples_in brief)"
	equal "$(usual_stack plugin_main)" 'plugin_main main _start'
	equal "$(query a.dat "SELECT DISTINCT module FROM stack_frame WHERE function = 'deep'")" "$(pwd -P)/private/hidden"
}

@test "C++ and Rust are demangled" {
	c++ -O2 -g -pthread -o store "$PROGRAMS/store.cc"
	record_code ./store
	equal "$(usual_stack 'shop::Store<long>::count')" 'shop::Store<long>::count main _start'
	equal "$(waits_in 'shop::Store<long>::take')" futex,wait,futex,shop::stock_lock
	need_program rustc
	rustc -O -g -o store "$PROGRAMS/store.rs"
	record_code ./store
	contains "$(usual_stack '*Store*::count')" 'count store::main '
	equal "$(waits_in '*Store*::take')" futex,wait,futex,store::STOCK_LOCK
}

@test "Go has its names, stripped or not" {
	need_program go
	for flags in '' '-s -w'; do
		HOME=$PWD GOCACHE=${GOCACHE:-$PWD/cache} go build -ldflags "$flags" -o store "$PROGRAMS/store.go"
		record_code ./store
		equal "$(usual_stack 'main.*.count')" 'main.(*store).count main.main runtime.main runtime.goexit'
		contains "$(waits_in main.take)" 'read,read,pipe,pipe:['
	done
}

@test "compiled JavaScript has the names in Node's map" {
	need_program node
	pid=$(record_code node --perf-basic-prof --no-turbo-inlining "$PROGRAMS/store.js")
	rm "/tmp/perf-$pid.map"
	holds a.dat "count(*) > 0 FROM stack_frame WHERE depth = 0 AND module = '[jit]' AND function GLOB '*countStock *store.js:2*'"
	contains "$(usual_stack '*countStock*')" 'node::Start'
}

@test "a map that is written at exit, as the JVM's is, still names the code" {
	[ "$(uname -m)" = x86_64 ] || skip 'the generated code is for x86-64'
	cc -O0 -o jit "$PROGRAMS/late_jit.c"
	pid=$(record_code ./jit)
	rm "/tmp/perf-$pid.map"
	equal "$(usual_stack 'made at*')" 'made at run time main _start'
}

@test "a process that joins the cgroup is sampled, and no other" {
	make_cgroup 200000
	start_asleep coded
	ours start a.dat --profile +code --cgroup "$CGROUP"
	sh -c 'echo $$ >"$1/cgroup.procs" && exec coded shares' sh "$CGROUP"
	ours stop
	equal "$(usual_stack light)" 'light shares main _start'
	holds a.dat "count(DISTINCT utid) = 1 FROM sample"
}

@test "a flight recorder, an unfinished file and a pipe each hold all that their samples need" {
	start_asleep coded
	sleeper=$!
	ours start ring.dat --profile +code --pid "$sleeper" --ring 64K
	ours mark early
	coded rare
	ours snapshot a.dat
	ours stop
	holds a.dat "count(*) = 0 FROM marker WHERE text = 'early'"
	equal "$(usual_stack take_lock)" 'take_lock asleep main _start'
	holds a.dat "count(*) = 0 FROM anomaly WHERE name = 'samples_lost'"

	ours start - --profile +code --pid "$sleeper" --duration 300ms | cat >a.dat
	equal "$(usual_stack take_lock)" 'take_lock asleep main _start'

	ours start b.dat --profile +code --pid "$sleeper"
	has_sample() { [ "$(query b.dat.part 'SELECT count(*) FROM sample' 2>/dev/null)" = 1 ]; }
	eventually has_sample
	collector=$(collector_pid) unwinder=$(unwinder_pid)
	kill -KILL "$collector"
	eventually is_gone "$unwinder"
	eventually left_nothing "$collector"
	percept recover b.dat
	mv b.dat a.dat
	equal "$(usual_stack take_lock)" 'take_lock asleep main _start'
}

@test "the unwinder is the workload's user with no privilege, and its death loses only samples" {
	become_open
	cp "$(command -v coded)" .
	start_asleep setpriv --reuid 4242 --regid 4243 --clear-groups ./coded
	ours start a.dat --profile +code --pid $!
	unwinder=$(unwinder_pid)
	eventually grep -q '^NoNewPrivs:.1' "/proc/$unwinder/status"
	equal "$(grep -E '^(Uid|Gid|Groups|CapPrm):' "/proc/$unwinder/status" | xargs)" \
		'Uid: 4242 4242 4242 4242 Gid: 4243 4243 4243 4243 Groups: CapPrm: 0000000000000000'
	kill -KILL "$unwinder"
	ours mark after
	ours stop
	contains "$(percept report a.dat 2>&1 | xargs)" 'The unwinder ended early'
	equal "$(query a.dat "SELECT text FROM marker WHERE kind = 'user'" 2>/dev/null)" after
}

@test "samples that do not fit while the collector stands still are counted" {
	mkfifo go
	background bash -c 'read -r <go; exec coded shares shares'
	ours start a.dat --profile +code --pid $!
	collector=$(collector_pid)
	kill -STOP "$collector"
	taskset -p -c "$(allowed_cpu 0)" $! >/dev/null
	echo >go
	wait $!
	kill -CONT "$collector"
	ours stop
	# It ran for 1.2 s, at 199 Hz; a ring has room for at most 128.
	holds a.dat "count >= 80 FROM anomaly WHERE name = 'samples_lost'"
}

@test "the kernel copies no stack of a process outside the scope" {
	start_asleep coded
	ours start a.dat --profile +code --pid $!
	collector=$(collector_pid)
	# As above, these would not fit in the ring.
	kill -STOP "$collector"
	taskset -c "$(allowed_cpu 0)" coded shares shares rare
	kill -CONT "$collector"
	ours stop
	holds a.dat "count(*) = 0 FROM anomaly WHERE name = 'samples_lost'"
	holds a.dat 'count(DISTINCT utid) = 1 FROM sample'
}

@test "where BPF is refused, each thread has events of its own" {
	no_perf --bpf "$PERCEPT" run --session "$SESSION" -o a.dat --profile +code -- coded locks shares >/dev/null 2>&1
	equal "$(usual_stack churn)" 'churn heavy shares main _start'
	equal "$(waits_in wait_by_number)" futex,wait,futex,plain_word
	check() { "$@" doctor --format json | jq -r '.tables.checks[] | select(.check == "code_gate") | .works'; }
	equal "$(check no_perf --bpf "$PERCEPT") $(check percept)" '0 1'
}

@test "a long recording takes fewer samples, and they still add up to the CPU time" {
	record_code sh -c 'sleep 6 & coded shares; sleep 2; coded shares shares; wait; coded shares shares'
	equal "$(query a.dat 'SELECT DISTINCT round(1e9 / period_ns) FROM sample WHERE NOT is_blocked ORDER BY period_ns' | xargs)" '199.0 99.0 49.0'
	# It burns 3 s by its own clock, which stands still while a hypervisor has the CPU.
	holds a.dat "sum(period_ns) BETWEEN 0.8 * 3e9 AND 1.2 * (SELECT sum(running_ns) FROM thread_summary)
		FROM sample WHERE $(samples_in shares)"
}

@test "short waits have stacks beside a process that switches far more often" {
	cpu=$(allowed_cpu 0)
	background taskset -c "$cpu" pingpong 100000000
	mapfile -t naps < <(yes nap | head -n 500)
	record_code taskset -c "$cpu" coded "${naps[@]}"
	# The sampler looks 50 times in that half second. Perf alone would give about 3 samples.
	holds a.dat "count(*) >= 10 FROM sample WHERE is_blocked AND $(samples_in nap)"
}

@test "a thread that execs is still sampled" {
	record_code coded reborn
	holds a.dat "count(*) >= 10 FROM sample WHERE $(samples_in light)"
}

@test "a program that is overwritten in place has its new names" {
	cc -O1 -g -D_GNU_SOURCE -Dshares=renamed -pthread -o second "$CODED_SOURCE"
	cp "$(command -v coded)" program
	record_code sh -c './program shares; sleep 0.3; cat second >program; ./program shares'
	equal "$(query a.dat "SELECT function FROM sample JOIN stack_frame USING (stack_id)
		WHERE function IN ('shares', 'renamed') GROUP BY utid, 1 ORDER BY utid" | xargs)" 'shares renamed'
}

@test "a program that is overwritten at once never has another build's names" {
	for build in 1 2 3; do
		cc -O1 -g -D_GNU_SOURCE -Dlight="light$build" -pthread -o "build$build" "$CODED_SOURCE"
	done
	record_code sh -c 'for build in 1 2 3 1 2 3; do cat build$build >program; chmod +x program; ./program light $build; done'
	holds a.dat "count(*) > 0 AND sum(function != 'light' || substr(cmdline, -1)) = 0
		FROM sample JOIN stack_frame USING (stack_id) JOIN thread USING (utid) JOIN process USING (upid) WHERE function GLOB 'light?'"
}

@test "a program that its user cannot read is sampled" {
	need_root
	become_open
	cp "$(command -v coded)" .
	chmod 711 coded
	record_code setpriv --reuid 4242 --regid 4242 --clear-groups sh -c './coded shares; true'
	holds a.dat "sum(period_ns) > 4e8 FROM sample WHERE $(samples_in shares)"
}

@test "no byte of a stack, and nothing of the environment, is in the recording" {
	SECRET=hunter2-hunter2 record_code coded light
	text=$(unpack samples a.dat | tr -cd '[:print:]')
	contains "$text" light
	lacks "$text" hunter2
}

@test "where perf events are refused the rest is recorded, and doctor has the remedy" {
	no_perf "$PERCEPT" run --session "$SESSION" -o a.dat --profile +code -- coded brief 2>summary.txt
	contains "$(xargs <summary.txt)" 'Perf events are refused here'
	equal "$(query a.dat 'SELECT name FROM process WHERE in_scope' 2>/dev/null)" coded
	contains "$(no_perf "$PERCEPT" doctor | xargs)" 'allow perf_event_open'
}

# stacks_in FILE: its profile, and whether it has samples.
stacks_in() {
	query "$1" "SELECT value || ' ' || EXISTS (SELECT * FROM sample) FROM recording_fact WHERE key = 'profile'" | xargs
}

@test "stacks are taken by default for a command, a pid or a cgroup" {
	need_root
	record -- coded light
	equal "$(stacks_in a.dat)" 'procs,io,code 1'
	record --profile +block -- coded light
	equal "$(stacks_in a.dat)" 'procs,io,block,code 1'
	start_asleep coded
	ours start a.dat --pid $!
	ours stop
	equal "$(stacks_in a.dat)" 'procs,io,code 1'
	make_cgroup 200000
	echo $! >"$CGROUP/cgroup.procs"
	ours start a.dat --cgroup "$CGROUP"
	ours stop
	kill -KILL $!
	equal "$(stacks_in a.dat)" 'procs,io,code 1'
}

@test "no stacks are taken for the whole machine, when they are left out, or by the live view" {
	ours start a.dat --duration 100ms
	eventually has_ended
	equal "$(stacks_in a.dat)" 'procs,io 0'
	for option in '--profile -code' '--profile procs,io' --no-argv; do
		# shellcheck disable=SC2086 # an option and its value
		record $option -- coded light
		equal "$(stacks_in a.dat)" 'procs,io 0'
	done
	fails 2 'takes no user stacks' percept top --profile +code --format json
}

@test "the default leaves stacks out where they would be dear, and says so where they are refused" {
	need_root
	no_perf --bpf "$PERCEPT" run --session "$SESSION" -o a.dat -- coded light 2>summary.txt
	equal "$(stacks_in a.dat)" 'procs,io 0'
	lacks "$(xargs <summary.txt)" 'refused'
	no_perf "$PERCEPT" run --session "$SESSION" -o a.dat -- coded light 2>summary.txt
	contains "$(xargs <summary.txt)" 'Perf events are refused here'
}

@test "a workload can unmount what it has run, and that code has its names" {
	need_root
	mkdir old fresh bound
	cat >mounts.sh <<-EOF
		cp $(command -v coded) old/program && old/program light; umount old
		mount -t tmpfs none fresh && cp $(command -v coded) fresh/program && fresh/program light; umount fresh
		mount --bind $(dirname "$(command -v coded)") bound && bound/coded light; umount bound
	EOF
	# The workload is in percept's mount namespace, and then in one of its own.
	for prefix in '' 'unshare -m'; do
		unshare -m sh -ec "mount -t tmpfs none old; '$PERCEPT' run --session $SESSION -o a.dat -- $prefix sh -e mounts.sh" 2>summary.txt
		equal "$(query a.dat "SELECT DISTINCT module FROM stack_frame WHERE function = 'light' ORDER BY 1" | xargs)" \
			"$(pwd -P)/bound/coded $(pwd -P)/fresh/program $(pwd -P)/old/program"
	done
}

@test "programs that come and go on new mounts never get each other's names, and stacks go on" {
	need_root
	cc -O1 -g -D_GNU_SOURCE -Dlight=renamed -pthread -o second "$CODED_SOURCE"
	mkdir fresh
	cat >mounts.sh <<-EOF
		run() { mount -t tmpfs none fresh; cp "\$1" fresh/program; fresh/program "\$2"; umount -l fresh; }
		for i in \$(seq 20); do run $(command -v coded) nap; done
		run $(command -v coded) light
		run second light
	EOF
	unshare -m "$PERCEPT" run --session "$SESSION" -o a.dat -- sh -e mounts.sh 2>summary.txt
	equal "$(query a.dat "SELECT function FROM sample JOIN stack_frame USING (stack_id)
		WHERE function IN ('light', 'renamed') GROUP BY utid, 1 ORDER BY utid" | xargs)" 'light renamed'
}

@test "a workload that writes, runs and unmounts more than can be kept is never refused" {
	need_root
	mkdir fresh
	cat "$(command -v coded)" <(head -c 50M /dev/zero) >large
	chmod +x large
	unshare -m "$PERCEPT" run --session "$SESSION" -o a.dat -- sh -ec 'for i in $(seq 6); do
		mount -t tmpfs none fresh; cp large fresh; fresh/large light light light; umount fresh; done' 2>summary.txt
	holds a.dat "count(DISTINCT utid) = 6 FROM sample WHERE $(samples_in light)"
}

@test "a program that is copied off its mount still finds the debug file beside it" {
	need_root
	mkdir fresh
	unshare -m sh -ec "mount -t tmpfs none fresh; cd fresh; cp $(command -v coded) program
		objcopy --only-keep-debug program program.debug; objcopy -S --add-gnu-debuglink=program.debug program
		'$PERCEPT' run --session $SESSION -o ../a.dat -- ./program light" 2>summary.txt
	equal "$(usual_stack light)" 'light main _start'
}

@test "a wait has its system call although its process was gone before anyone looked" {
	mkfifo go
	background bash -c 'read -r <go; coded nap nap nap nap nap nap nap nap nap nap; true'
	ours start a.dat --profile +code --pid $!
	collector=$(collector_pid)
	kill -STOP "$collector"
	echo >go
	wait $!
	kill -CONT "$collector"
	ours stop
	equal "$(query a.dat "SELECT DISTINCT call FROM sample WHERE is_blocked AND $(samples_in nap)")" clock_nanosleep
}
