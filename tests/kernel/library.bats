#!/usr/bin/env bats
# libpercept, on the live kernel.
load ../common
load kernel

setup_file() {
	cc -I "$BATS_TEST_DIRNAME/../../client" "$BATS_TEST_DIRNAME/programs/library.c" "$BUILD/lib/libpercept.a" \
		-pthread -o "$BATS_FILE_TMPDIR/library"
}

library() {
	"$BATS_FILE_TMPDIR/library" "$@" 3>&-
}

instances() {
	compgen -G '/sys/kernel/tracing/instances/percept-*' || true
}

has_instances() {
	[ "$(instances)" = "$1" ]
}

@test "a program records just its own part, quietly, and the file is whole when it stops" {
	before=$(instances)
	pid=$(library part 'a b.dat' "--profile '+timers'" 2>said.txt)
	equal "$(cat said.txt)$(instances)" "$before"
	equal "$(query 'a b.dat' 'SELECT pid FROM process WHERE upid IN focus_process')" "$pid"
	holds 'a b.dat' "dur >= 5e7 AND blocked_ns + unknown_ns >= 4e7 AND tid = $pid FROM call JOIN thread USING (utid) WHERE function = 'nap'"
	holds 'a b.dat' "stop_reason = 'stop' AND NOT EXISTS (SELECT 1 FROM marker WHERE kind = 'user') FROM recording"
}

@test "the spans of many threads nest, and a child can mark but not stop" {
	pid=$(library threads a.dat)
	equal "$(query a.dat "SELECT function, depth, count(dur), count(DISTINCT utid) FROM call WHERE function != 'nap' GROUP BY 1, 2" | xargs)" \
		'inner,1,2000,4 outer,0,2000,4'
	holds a.dat "tid != $pid FROM marker JOIN thread USING (utid) WHERE text = 'child'"
}

@test "recordings start and stop under a thread that keeps marking" {
	library restart a.dat
	holds a.dat "count(*) > 0 FROM marker WHERE text = 'tick'"
	holds a.dat "count(*) = 1 FROM call"
}

@test "if the caller is killed, the file is finished, though its child lives on" {
	before=$(instances)
	library die a.dat >pid.txt || true
	eventually test -e a.dat
	holds a.dat "exit_signal = 9 AND stop_reason != 'unfinished' FROM process, recording WHERE pid = $(cat pid.txt)"
	eventually has_instances "$before"
}

@test "under run, marks keep every byte; with nothing recording they make no system call" {
	record -- "$BATS_FILE_TMPDIR/library" marks
	holds a.dat "count(*) = 2 FROM marker JOIN thread USING (utid) WHERE name = 'library'
		AND text IN ('B|1|50% ' || char(10) || ' done ', replace(hex(zeroblob(2048)), '0', '|'))"
	holds a.dat "dur >= 5e7 FROM call WHERE function = 'nap'"
	# shellcheck disable=SC2016 # that shell expands them
	equal "$(bash -c '"$0" marks; sed -n "s/^syscw: //p" /proc/$$/io' "$BATS_FILE_TMPDIR/library")" 0
	PERCEPT_SOCKET=$PWD/gone library marks
}

@test "a start that fails gives an errno, and says why" {
	fails 2 'missing/a.dat' library part missing/a.dat
	fails 22 'bogus' library part a.dat --bogus
	# shellcheck disable=SC2016 # it must not be expanded
	fails 22 '' library part a.dat '$(touch ran)'
	[ ! -e ran ]
	become_open
	as_nobody test -w /sys/kernel/tracing/instances && skip 'everyone may trace here'
	cp "$BATS_FILE_TMPDIR/library" .
	fails 13 sudo as_nobody env PATH="$PWD" ./library part a.dat
}

@test "the docs' Python example records itself" {
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	sed -n '/^```python$/,/^```$/{/^```/!p}' "$BATS_TEST_DIRNAME/../../docs/library.md" >example.py
	LD_LIBRARY_PATH=$BUILD/lib python3 example.py 3>&-
	holds part.dat "running_ns > 0 FROM call WHERE function = 'sort'"
	holds part.dat "count(*) = 1 FROM marker WHERE text = 'sorted'"
}
