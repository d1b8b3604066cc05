#!/usr/bin/env bats
# The static program, in a guest. It runs in a root that has no library, no locale and no shell.
load ../common

setup() {
	[ -n "${PERCEPT_GUEST:-}" ] || skip_unless_ci 'run "make test-static"'
	cd "$BATS_TEST_TMPDIR" || return
	mkdir dev etc proc sys tmp
	chmod 777 . tmp
	cp /in/percept /busybox/busybox .
	# Servers name modules such as these, which are shared libraries.
	printf '%s: sss systemd files\n' passwd group >etc/nsswitch.conf
}

# bare ARGUMENT...: percept. It finds tracefs not mounted, as on a server that has never traced.
bare() {
	unshare --mount sh -ec 'mount -t proc proc proc; mount -t sysfs sysfs sys; mount -o bind /dev dev
		exec env -u TMPDIR chroot . /percept "$@"' bare "$@"
}

# rows SQL: of percept.dat, as CSV with no header.
rows() {
	output_of bare sql --format csv percept.dat "$1" | tail -n +2 | tr -d '\r'
}

@test "it records a command, diagnoses it and writes its page" {
	bare run -- /busybox sleep 0.5
	equal "$(rows "SELECT sleeping_ns BETWEEN 490e6 AND 700e6 FROM thread_summary WHERE name = 'busybox'")" 1
	contains "$(output_of bare why)" 'busybox sleep 0.5'
	bare html -o page.html
	contains "$(<page.html)" '</html>'
}

@test "it traces a function and takes stacks" {
	cp "$BUILD"/tests/workloads/{callee,coded} .
	# Only here are there libraries: those of the programs under study.
	LD_TRACE_LOADED_OBJECTS=1 ./coded >libraries
	LD_TRACE_LOADED_OBJECTS=1 ./callee >>libraries
	grep -o '/[^ ]*\.so[^ ]*' libraries | sort -u | xargs /usr/bin/cp --parents -t .
	bare run --func /callee:handle --sig '(int):long' -- /callee steady 3
	equal "$(rows 'SELECT args, result FROM call ORDER BY id' | xargs)" '0,0 1,2 2,4'
	bare run -o code.dat --profile +code -- /coded locks
	contains "$(output_of bare sql code.dat 'SELECT DISTINCT function FROM stack_frame')" take_lock
}

@test "under sudo, the command gets the user's groups from the files" {
	echo 'ann:x:1000:1000::/home/ann:/bin/sh' >etc/passwd
	printf '%s\n' ann:x:1000: staff:x:50:ann >etc/group
	equal "$(SUDO_UID=1000 SUDO_GID=1000 bare run -- /busybox grep ^Groups /proc/self/status | xargs)" 'Groups: 50 1000'
	equal "$(SUDO_UID=2000 SUDO_GID=2000 bare run -o other.dat -- /busybox id -u)" 2000
}

@test "it reads UTF-16 text" {
	printf '%s\n' '# tracer: nop' \
		'a-5 [000] 1.000000: sched_switch: prev_comm=a prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=b next_pid=6 next_prio=120' |
		sed 's/./&\x00/g; 2s/^/\x00/' >wide.txt
	printf '\0' >>wide.txt
	contains "$(output_of bare sql --format csv wide.txt 'SELECT tid, name FROM thread')" 6,b
}

@test "it says that it cannot serve or post, and still writes spans to a file" {
	fails 1 'serving needs libmicrohttpd, which this static build of percept cannot load' bare serve
	bare run -- /busybox sleep 0.1
	fails 1 'posting spans needs libcurl, which this static build of percept cannot load' \
		bare export --format otlp --endpoint http://127.0.0.1:4318
	bare export --format otlp -o spans.json
	equal "$(jq -r '.resourceSpans[].scopeSpans[].spans[].name' spans.json)" busybox
}
