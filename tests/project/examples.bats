#!/usr/bin/env bats
# Each percept command that the README and the manual show. Those that read a recording are run.
load ../common

# The lines of the code blocks that begin with percept, less what only a person would type or read.
examples() {
	awk '/^```/ { within = !within } within' "$ROOT/README.md" "$ROOT"/docs/*.md |
		sed -En 's/^(\$ )?(sudo )?percept ([a-z])/\3/p' | sed -E 's/ +# .*//; s/ (\||&&) [^'\'']*$//'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Those that need the kernel, or a running collector.
is_recording() {
	[[ $1 =~ ^(run|start|stop|status|mark|snapshot|probe|top|serve|doctor|recover)( |$) ]]
}

@test "the examples that record have only options that exist" {
	local count=0 line
	while read -r line; do
		is_recording "$line" || continue
		eval "output_of percept ${line%% *} --help ${line#"${line%% *}"}" >/dev/null
		count=$((count + 1))
	done < <(examples)
	((count > 10))
}

@test "the examples that read a recording work on one" {
	local count=0 line name status
	story sample 'cpus 2' 'gzip: stack main@a.c:7 > deflate@a.c:20; enter handle; work 2s; leave handle; mark sorted; work 1s'
	sed -i "/\"argv\"/a {\"ts\":1000000000,\"type\":\"cgroup\",\"tid\":100,\"path\":\"/docker/3f4e$(printf '%060d' 0)\"}" sample
	cp "$BUILD/tests/workloads/callee" app
	while read -r line; do
		! is_recording "$line" || continue
		for name in percept.dat $(grep -oE '[a-z0-9]+\.(data?|jsonl?|pftrace|perfetto-trace)\b' <<<"$line"); do
			sed "s/\"simulator\"/\"${name%.*}\"/" sample >"$name"
		done
		status=0
		eval "\"\$PERCEPT\" $line" >said 2>&1 </dev/null || status=$?
		# A gate may fail.
		[[ $status = 0 || ($status = 3 && $line = *--fail-if*) ]] || { echo "percept $line: $status" && cat said && false; }
		count=$((count + 1))
	done < <(examples)
	((count > 25))
}
