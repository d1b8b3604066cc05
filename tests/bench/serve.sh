#!/bin/bash
# percept serve with one viewer: on an idle machine, and in a soak with process churn
source "$(dirname "$0")/lib/harness.bash"
need_tracing
STARTED=()

cleanup() {
	[ ${#STARTED[@]} = 0 ] || kill "${STARTED[@]}" 2>/dev/null
}

# Sets $server and $url.
serve_one_viewer() {
	rm -f url
	percept serve --listen 0 --session "$SESSION" >url 2>/dev/null &
	server=$! STARTED+=($!)
	until [ -s url ]; do kill -0 "$server" && sleep 0.1; done
	url=$(<url)
	curl --noproxy '*' -sN "${url/\?/events?}" >/dev/null &
	STARTED+=($!)
}

# note WHEN: of the server and its children.
note() {
	local pid kb=0 descriptors=0
	for pid in "$server" $(pgrep -P "$server"); do
		kb=$((kb + $(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")))
		descriptors=$((descriptors + $(find "/proc/$pid/fd" -mindepth 1 | wc -l)))
	done
	sample "$1.mb" $((kb / 1024))
	sample "$1.descriptors" "$descriptors"
}

seconds=$(sized 60 1)
serve_one_viewer
before=$(tree_cpu "$server")
sleep "$seconds"
at_most 'serve, on an idle machine' "$(calc "100 * ($(tree_cpu "$server") - $before) / $seconds")" 1 '% CPU'
kill "$server" && wait "$server"

# The ring grows until it is full, so that is brought about first.
serve_one_viewer
[ -n "${SMALL:-}" ] || until (($(percept status --session "$SESSION" --format json | jq .bytes) > 63 << 20)); do pingpong 200000 >/dev/null; done
seconds=$(sized "${SOAK_S:-600}" 2) start=$SECONDS
while ((SECONDS - start <= seconds)); do
	spawn 100 >/dev/null || true
	curl --noproxy '*' -sf "${url/\?/metrics?}" >metrics.txt
	sleep 0.5
	note "part$((4 * (SECONDS - start) / (seconds + 2)))"
done
last=part$(sized 3 1) first=part$(sized 1 0)
figure "memory after a soak of $seconds s" "$(median "$last.mb")" MB
at_most 'its last quarter against its second' "$(ratio "$last.mb" "$first.mb")" 1.1 x
at_most 'descriptors, likewise' "$(ratio "$last.descriptors" "$first.descriptors")" 1 x
