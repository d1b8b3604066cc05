#!/usr/bin/env bats
# `percept serve`, on loopback. tests/browser/live.test.js has its page.
load ../common
load kernel
load serve

# All CPUs' seconds of interrupts and steal so far.
stolen_s() {
	awk -v hz="$(getconf CLK_TCK)" '$1 == "cpu" { printf "%.2f", ($7 + $8 + $9) / hz }' /proc/stat
}

# Opens the descriptor $CLIENT to the server.
connect() {
	exec {CLIENT}<>"/dev/tcp/127.0.0.1/${BASE##*:}"
}

# Whether the server admits one more viewer, whose connection is then $CLIENT.
admits_viewer() {
	local code
	connect
	printf 'GET /events?token=%s HTTP/1.1\r\nHost: localhost\r\n\r\n' "$TOKEN" >&"$CLIENT"
	read -r -u "$CLIENT" _ code _
	[ "$code" != 200 ] || return 0
	exec {CLIENT}>&-
	false
}

# A viewer with the least buffer there is, which reads its status into stuck.txt and no more.
start_stuck_viewer() {
	background python3 -c 'if True:
		import signal, socket, sys
		client = socket.socket()
		client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
		client.connect(("127.0.0.1", int(sys.argv[1])))
		client.sendall(f"GET /events?token={sys.argv[2]} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
		print(client.recv(12, socket.MSG_WAITALL).decode(), flush=True)
		signal.pause()' "${BASE##*:}" "$TOKEN" >stuck.txt
	eventually test -s stuck.txt
	equal "$(cat stuck.txt)" 'HTTP/1.1 200'
}

@test "every request needs the token, this Host and this Origin, and a small body" {
	start_scope
	serve --pid "$SCOPE"
	[[ $BASE =~ ^http://127\.0\.0\.1:[0-9]+$ && $TOKEN =~ ^[0-9a-f]{32}$ ]]
	for path in / /events /metrics /state /functions /trace /freeze /recording /nothing; do
		equal "$path $(status_of $path) $(status_of "$path?token=${TOKEN%?}") $(status_of $path -H 'Authorization: Bearer ')" "$path 401 401 401"
	done
	page="/?token=$TOKEN"
	equal "$(status_of "$page") $(status_of "$page" -H 'Host: localhost:9') $(status_of "$page" -H "Origin: $BASE")" '200 200 200'
	for header in 'Host: example.invalid' 'Host: localhost.example.invalid' 'Host: 192.0.2.1' 'Host:' 'Origin: null' 'Origin: http://127.0.0.1:9'; do
		equal "$header $(status_of "$page" -H "$header")" "$header 403"
	done
	head -c 1M /dev/zero >large
	equal "$(status_of "/capture?token=$TOKEN" --data-binary @large -H 'Expect: 100-continue')" 413
	equal "$(status_of "/capture?token=$TOKEN") $(status_of "/nothing?token=$TOKEN") $(status_of "/freeze?token=$TOKEN&last=soon")" '405 404 400'
	[[ $(status_of "$page" -H "X-Long: $(printf %40000s x | tr ' ' x)") != 200 ]]
	equal "$(status_of "/trace?token=$TOKEN&binary=/bin/true&function=main" -X POST) $(status_of "/functions?token=$TOKEN")" '403 403'
	contains "$(cat body.txt)" --allow-probes
}

@test "HTTP is handled with no privilege, and a signal leaves nothing behind" {
	need_root
	echo ' a/b+c ' >token
	start_scope
	serve --pid "$SCOPE" --token-file token
	equal "$TOKEN $(status_of "/?token=$TOKEN") $(status_of / -H 'Authorization: Bearer a/b+c')" 'a%2Fb%2Bc 200 200'
	child=$(pgrep -P "$SERVER" -x percept-serve)
	equal "$(awk '/^(Uid|CapEff|CapPrm|NoNewPrivs)/ { print $2 + $3 + $4 }' "/proc/$child/status" | xargs)" "$((3 * 65534)) 0 0 1"
	listener=$(awk -v port="$(printf ':%04X' "${BASE##*:}")" '$2 ~ port && $4 == "0A" { print $10 }' /proc/net/tcp)
	equal "$(find "/proc/$SERVER/fd" "/proc/$child/fd" -lname "socket:?$listener?" | cut -d / -f 3)" "$child"
	fails 1 'Choose another' percept serve --listen "${BASE##*:}"
	kill "$SERVER"
	wait "$SERVER"
	is_gone "$child"
	left_nothing "$SERVER"
}

@test "its counters agree with the kernel's, by program and cgroup" {
	make_cgroup 50000
	start_scope
	echo "$SCOPE" >"$CGROUP/cgroup.procs"
	cp "$(type -P burn)" 'odd"name'
	serve --pid "$SCOPE"
	stolen=$(stolen_s)
	tell "./odd*name 500; spawn child 1 0"
	eventually metric_reaches percept_queue_delay_seconds_count 'program="spawn"' 1
	label="program=\"odd\\\\\"name\",cgroup=\"/percept-$SESSION\""
	cpu=$(metric percept_cpu_seconds_total "$label") unknown=$(metric percept_unknown_seconds_total "$label")
	# The thread's own clock leaves out interrupts and steal.
	awk "BEGIN { exit !($cpu + $unknown >= 0.49 && $cpu < 0.55 + $(stolen_s) - $stolen) }"
	counted=$(awk '/^throttled_time/ { print $2 / 1e9 } /^throttled_usec/ { print $2 / 1e6 }' "$CGROUP/cpu.stat")
	eventually metric_reaches percept_throttled_seconds_total "percept-$SESSION" "$counted - 0.001"
	awk "BEGIN { exit !($counted > 0.1 && $(metric percept_throttled_seconds_total "percept-$SESSION") < $counted + 0.001) }"
	equal "$(metric percept_queue_delay_seconds_bucket '"+Inf"')" "$(metric percept_queue_delay_seconds_count)"
}

@test "the page may probe only what the scope has mapped, and gets slow calls and a recording" {
	cp "$(type -P callee)" mine
	cp mine other
	background ./mine steady 1000000 2000
	serve --pid $! --allow-probes
	eventually metric_reaches percept_queue_delay_seconds_count 'program="mine"' 1
	equal "$(ask '/functions?function=HANDLE' | jq -r '.functions[0] | .binary + " " + .function')" "$PWD/mine handle"
	equal "$(status_of "/trace?token=$TOKEN&binary=$PWD/other&function=handle" -X POST)" 403
	equal "$(status_of "/trace?token=$TOKEN&binary=$PWD/mine&function=missing" -X POST)" 400
	equal "$(ask "/trace?binary=$PWD/mine&function=handle&sig=(int):long" -X POST | jq -c '[.traced[].function]')" '["handle"]'
	ask '/capture?slower_than=1ns' -X POST
	for viewer in 1 2; do
		background ask /events --no-buffer >"events$viewer.txt" 2>/dev/null
	done
	eventually grep -q '"slow_calls":\[{' events1.txt
	eventually grep -q '"slow_calls":\[{' events2.txt
	grep -m 1 '"slow_calls":\[{' events2.txt | cut -c 7- | jq -e '.slow_calls[0] | (.result | tonumber) == 2 * (.args | tonumber)'
	ask '/recording?last=5s' -o a.dat
	holds a.dat "count(*) > 0 FROM call WHERE function = 'handle'"
	contains "$(ask /freeze)" '"handle"'
	equal "$(ask "/untrace?binary=$PWD/mine&function=handle" -X POST | jq -c .traced) $(ours status --format json | jq .functions)" '[] 0'
}

# The two clients share one test, and so one wait of 10 s.
@test "viewers are limited, and a client that stops reading or never finishes its request is dropped" {
	start_scope
	serve --pid "$SCOPE"
	# These execs and exits are more than the stuck viewer's buffer holds.
	tell 'spawn 10'
	for _ in {1..15}; do
		admits_viewer
	done
	viewer=$CLIENT
	for _ in {1..70}; do
		connect
		sleep 0.01
	done
	start_stuck_viewer
	equal "$(status_of "/events?token=$TOKEN") $(status_of "/metrics?token=$TOKEN")" '503 200'
	connect
	printf 'GET / HTTP/1.1\r\nX-Slow: ' >&"$CLIENT"
	# A read gives 1 at the end of the connection, and above 128 when it times out.
	for ((i = 0, code = 129; i < 60 && code > 128; i++)); do
		(printf x >&"$CLIENT") || true
		code=0
		read -r -t 1 -u "$CLIENT" || code=$?
	done
	equal "$code" 1
	eventually admits_viewer
	# The viewers with room in their buffers have kept their places, and their stream.
	equal "$(status_of "/events?token=$TOKEN")" 503
	tell 'burn 1'
	timeout 60 grep -q '"name":"burn' <&"$viewer"
}
