#!/bin/bash
# the live view, and traced calls
source "$(dirname "$0")/lib/harness.bash"
need_tracing
seconds=$(sized 10 1)
measure short percept top --format json --duration 1s
measure long percept top --format json --duration $((seconds + 1))s
at_most 'top, on an idle machine' "$(calc "100 * ($(median long.cpu) - $(median short.cpu)) / $seconds")" 2 '% CPU'

# The bare pair is an entry and a return probe with no values, in an instance that nobody reads.
calls=$(sized 200000 2000)
tracing=/sys/kernel/tracing group=bench_$$ binary=$(type -P callee)
offset=0x$(nm "$binary" | awk '$3 == "handle" { print $1 }')
timed=(/usr/bin/time -f %e -o took callee steady "$calls")
cleanup() {
	rmdir "$tracing/instances/$group"
	printf -- '-:%s\n' "$group/entry" "$group/return" >>"$tracing/uprobe_events"
}
printf '%s\n' "p:$group/entry $binary:$offset" "r:$group/return $binary:$offset" >>"$tracing/uprobe_events"
mkdir "$tracing/instances/$group"
bare() {
	echo 1 >"$tracing/instances/$group/events/$group/enable"
	"${timed[@]}"
	echo 0 >"$tracing/instances/$group/events/$group/enable"
	sample bare "$(cat took)"
}
ours() { record a.dat --func callee:handle --max-rate 0 -- "${timed[@]}" && sample ours "$(cat took)"; }
alternate bare ours
figure 'a traced call' "$(calc "$(median ours) * 1e6 / $calls")" us
at_most 'against a bare pair of uprobes' "$(ratio ours bare)" 1.2 x
