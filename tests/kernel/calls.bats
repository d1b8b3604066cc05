#!/usr/bin/env bats
# Function tracing, and the live view.
# shellcheck disable=SC2016 # single quotes are for the inner shells
load ../common
load kernel

@test "5,000 calls are counted, and each outlier has its argument and its cause" {
	record --func callee:handle --sig '(int,str):long' -- callee outliers
	equal "$(report '.functions[] | [.function, .count, .unfinished]' calls a.dat)" '["handle",5000,0]'
	equal "$(report '[.slow[] | select(.args | test("quick") | not)] | sort_by(.ts)[] | "\(.args) \(.result) \(.caller)"' calls a.dat --slower-than 25ms)" \
		$'1000, "compute" 2000 serve\n2000, "sleep" 4000 serve\n3000, "preempt" 6000 serve'
	holds a.dat 'running_ns + unknown_ns >= 29e6 FROM call WHERE arg(args, 1) = 1000'
	holds a.dat "blocked_ns + unknown_ns >= 29e6 AND running_ns < 5e6 FROM call WHERE arg(args, 1) = 2000"
	holds a.dat 'runnable_ns + unknown_ns > running_ns + blocked_ns FROM call WHERE arg(args, 1) = 3000'
	holds a.dat 'count(*) = 5000 FROM call WHERE running_ns + runnable_ns + blocked_ns + unknown_ns = dur'
	equal "$(report '.counts[0] | [.value, .count]' calls a.dat --by arg2)" '["quick",4997]'
}

# bats test_tags=arm64
@test "recursion and two threads pair rightly" {
	record --func fib --sig '(int):int' -- callee recursion
	# fib(10) makes 177 calls.
	equal "$(query a.dat 'SELECT count(*), max(depth), sum(arg(args, 1) = 7 AND result = 13) FROM call GROUP BY utid' | xargs)" '177,9,3 177,9,3'
	equal "$(report '.functions[0].count' calls a.dat)" 2
	contains "$(percept calls a.dat --tree)" '  fib(9) = 34'
}

# bats test_tags=arm64
@test "after a longjmp the calls left behind are marked, and the next is whole" {
	record --func leap -- callee jump
	equal "$(query a.dat 'SELECT dur IS NOT NULL, depth FROM call ORDER BY id' | xargs)" '0,0 0,1 1,0'
}

@test "C++ names are demangled, in a shared library too" {
	command -v g++ >/dev/null || skip_unless_ci 'there is no g++'
	echo 'namespace shop { int price(int n) { if (n < 0) throw n; return 3 * n; } }' >shop.cc
	echo 'namespace shop { int price(int); } int main(int n, char **) { try { return shop::price(n < 2 ? 0 : -1); } catch (int) {} }' >main.cc
	g++ -shared -fPIC -o libshop.so shop.cc
	g++ -o main main.cc "$PWD/libshop.so"
	contains "$(percept calls --list libshop.so)" shop::price
	record --func 'libshop.so:shop::pri*' -- ./main
	equal "$(query a.dat 'SELECT function, caller, dur > 0 FROM call')" shop::price,main,1
	record --func 'libshop.so:shop::price' -- ./main throw
	equal "$(query a.dat 'SELECT function, dur FROM call')" shop::price,
}

# bats test_tags=arm64
@test "--where and --max-calls keep fewer calls, and strangers' calls are not stored" {
	background callee steady 1000000 1000
	record --func handle --sig '(int):long' --where 'arg1 >= 10 && result < 30' -- callee steady 100 100
	equal "$(query a.dat 'SELECT args FROM call' | xargs)" '10 11 12 13 14'
	record --func handle --max-calls 7 -- callee steady 100
	equal "$(query a.dat 'SELECT count(*) FROM call')" 7
}

@test "a probe that stays too hot is turned off" {
	record --func handle --max-rate 100 -- callee steady 2500 1000
	contains "$(cat summary.txt)" 'too hot'
	holds a.dat 'count(*) BETWEEN 100 AND 2400 FROM call'
}

@test "a wrong name gets suggestions, and nothing is left" {
	fails 125 handle ours run -o a.dat --func callee:handel -- true
	fails 2 'BINARY:SYMBOL' ours start a.dat --func handle
	fails 2 float ours start a.dat --func callee:handle --sig '(float)'
	[ ! -e a.dat.part ]
}

@test "probes can be added to a recording in progress, and removed" {
	ours start a.dat
	pid=$(collector_pid)
	callee steady 3
	ours probe add callee:handle --sig '(int)'
	callee steady 5
	ours probe remove callee:handle
	callee steady 7
	fails 1 'not being traced' ours probe remove callee:handle
	ours stop
	equal "$(query a.dat 'SELECT args FROM call' | xargs)" '0 1 2 3 4'
	left_nothing "$pid"
}

@test "spans written to the descriptor of --spans are calls" {
	record --spans -- bash -c 'span() { echo "$1" >&"$PERCEPT_SPANS_FD"; }; span "B|$$|outer"; span "B|$$|nap"; sleep 0.05; span "E|$$"; span "E|$$"'
	equal "$(query a.dat 'SELECT function, depth, dur > 5e7, is_span FROM call' | xargs)" 'outer,0,1,1 nap,1,1,1'
}

@test "top streams a line a second, about the scope and not about itself" {
	background callee steady 1000000 1000
	# The scope is this shell, which has this percept in it and nobody else's.
	percept top --format json --duration 2s --pid $BASHPID --func callee:handle --sig '(int)' --slower-than 1ns --limit 3 >lines.json
	equal "$(jq -s -c '[length, (.[1].functions[0] | .count > 0 and .count == ([.histogram[].count] | add)), ([.[].slow_calls[]] | length)]' lines.json)" '[2,true,3]'
	equal "$(jq -s "[.[1].threads[] | select(.tid == $! or (.thread | startswith(\"percept-\")))] | length" lines.json)" 1
}

@test "top --follow logs calls and exits, and ends with its count or its reader" {
	background sh -c 'while :; do callee steady 1; sh -c "exit 3"; sleep 0.05; done'
	percept top --follow --pid $! --func callee:handle --sig '(int,str):long' --max-events 40 >log.txt
	equal "$(wc -l <log.txt)" 40
	contains "$(cat log.txt)" 'handle(0, "quick") = 0 after'
	contains "$(cat log.txt)" 'sh: exit 3'
	timeout 60 percept top --follow --pid $! | head -n 1 >first.txt
	[[ ${PIPESTATUS[0]} =~ ^(0|141)$ && -s first.txt ]]
}

on_screen() {
	tmux -S socket capture-pane -p | grep -q -- "$1"
}

off_screen() {
	! on_screen "$1"
}

@test "top in a terminal: it sorts, filters, pauses, saves, survives a resize, and gives the terminal back" {
	command -v tmux >/dev/null || skip_unless_ci 'there is no tmux'
	background sh -c 'burn 600000 & callee steady 1000000 1000; true'
	scope=$!
	eventually pgrep -P "$scope" burn
	eventually pgrep -P "$scope" callee
	# shellcheck disable=SC2034 # teardown reads it
	mapfile -t -O 1 STARTED < <(pgrep -P "$scope")
	tmux -S socket new-session -d -x 100 -y 40 "stty -g >before; percept top --pid $scope --func callee:handle; stty -g >after" 3>&-
	eventually on_screen 'handle .* calls'
	eventually on_screen ' burn '
	tmux -S socket send-keys s / callee Enter
	eventually on_screen 'sort: cpu'
	eventually off_screen ' burn '
	tmux -S socket resize-window -x 30 -y 5
	tmux -S socket resize-window -x 90 -y 30
	tmux -S socket send-keys p w
	eventually on_screen PAUSED
	eventually on_screen 'saved percept-'
	tmux -S socket send-keys q
	eventually test -s after
	cmp before after
	holds percept-*.dat 'count(*) > 0 FROM call'
}
