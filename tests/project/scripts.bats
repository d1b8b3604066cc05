#!/usr/bin/env bats
# The scripts that build, check and measure percept.
# shellcheck disable=SC2016 # bench takes code
load ../common

# includes FILE LINE: checks a file that holds that one line.
includes() {
	mkdir -p "$(dirname "$1")"
	echo "#include $2" >"$1"
	"$ROOT/tools/check-layers.sh" includes "$1"
}

bench() {
	bash -c "source '$ROOT/tests/bench/lib/harness.bash'; $1"
}

@test "the include check allows the layers' own direction" {
	includes collector/a.c '"common/base/error.h"'
	includes analyzer/model/a.c '"analyzer/ingest/event.h"'
	includes analyzer/store/a.c '<sqlite3.h>'
	includes cli/a.c '"collector/control/session.h"'
}

@test "the include check refuses the other direction, another folder's library and relative paths" {
	run -1 includes collector/a.c '"analyzer/model/thread.h"'
	contains "$output" 'collector/a.c (line 1): collector/ may not use analyzer/model/thread.h'
	run -1 includes analyzer/report/a.c '"collector/control/session.h"'
	run -1 includes analyzer/model/a.c '<sqlite3.h>'
	run -1 includes analyzer/ingest/a.c '<tracefs.h>'
	run -1 includes cli/a.c '"../common/error.h"'
}

@test "the link check refuses an upward call that no include shows" {
	mkdir -p out/analyzer/{store,derive}
	echo 'int up(void); int down(void) { return up(); }' | cc -xc -c - -o out/analyzer/store/a.o
	echo 'int up(void) { return 1; }' | cc -xc -c - -o out/analyzer/derive/b.o
	echo 'int down(void); int top(void) { return down(); }' | cc -xc -c - -o out/analyzer/derive/c.o
	"$ROOT/tools/check-layers.sh" symbols out out/analyzer/store/a.o out/analyzer/derive/c.o
	run -1 "$ROOT/tools/check-layers.sh" symbols out out/analyzer/*/*.o
	equal "$output" 'analyzer/store/a.c (up): analyzer/store/ may not use analyzer/derive/b.c'
}

@test "a missing library is named as each distribution names it" {
	while read -r id command; do
		echo "ID=$id" >os-release
		run -1 env OS_RELEASE=os-release PKG_CONFIG=false "$ROOT/tools/deps.sh" check build
		contains "$output" "sudo ${command% *}"
		contains "$output" " ${command##* } "
	done <<-EOF
		ubuntu apt-get install libtracefs-dev
		fedora dnf install libtracefs-devel
		arch pacman -S libtracefs
		alpine apk add libtracefs-dev
	EOF
}

@test "a benchmark takes medians and alternates its runs" {
	equal "$(bench 'for v in 10 2 9; do sample a $v; done; median a')" 9
	equal "$(bench 'for v in 10 2 9 1; do sample a $v; done; sample b 11; ratio a b')" 0.5
	equal "$(RUNS=3 bench 'a() { printf a; }; b() { printf b; }; alternate a b')" abbaab
}

@test "a benchmark meets a target only with a figure that does" {
	[[ $(bench 'at_most x 0.4 0.4') == *' met' ]]
	[[ $(bench 'at_most x 0.41 0.4') == *' MISSED' ]]
	[[ $(bench 'at_least x 10 5') == *' met' ]]
	[[ $(bench 'at_most x "$(calc 1/0)" 5') == *unknown*' MISSED' ]]
	run -1 bench 'measure broken false; echo went on'
	[[ $output != *'went on'* ]]
}

@test "a benchmark's interval cancels drift, and decides only what all of it agrees on" {
	# The machine slows to a twentieth. Ours adds 2 or 4, theirs 10, and idle -1 or 1.
	local rounds='source "$ROOT/tests/bench/lib/intervals.bash"
		for i in {1..20}; do
			sample bare $((i * 100))
			sample ours $((i * 100 + 2 + i % 2 * 2))
			sample theirs $((i * 100 + 10))
			sample idle $((i * 100 - 1 + i % 2 * 2))
		done'
	run -0 bench "$rounds"'
		added theirs bare
		cost a "$(scaled "$(added ours bare)" 2)" us
		cost b "$(added idle bare)" us
		ratio=$(added ours bare theirs)
		for limit in 0.2 0.3 0.4; do surely_at_most c "$ratio" $limit x; done
		surely_at_most d "$(added ours bare idle)" 100 x
		sample one 1 && sample two 2 && surely_at_most e "$(added two one)" 5 x'
	equal "${lines[0]}" '10 10 10'
	[[ ${lines[1]} =~ ' 6 us '\ *[45][.0-9]*' to '[67][.0-9]*$ ]]
	[[ ${lines[2]} == *' 0 us '*'cannot be told apart from 0' ]]
	[[ ${lines[3]} == *' 0.3 x '*' MISSED' ]]
	[[ ${lines[4]} == *' cannot be told apart' ]]
	[[ ${lines[5]} == *' met' ]]
	[[ ${lines[6]} == *unknown*' cannot be told apart' ]]
	[[ ${lines[7]} == *' 1 x '*' cannot be told apart' ]]
}

@test "coverage is summed by folder, even where a subfolder sorts between its files" {
	run -0 "$ROOT/tools/coverage-table.sh" <<-EOF
		filename,line_total,line_covered,line_percent
		a/b.c,10,5,0.5
		a/m/c.c,60,60,1.0
		a/z.c,30,25,0.833
		empty/d.h,0,0,
	EOF
	equal "$(xargs <<<"$output")" 'FOLDER LINES COVERED SHARE a/ 40 30 75.0% a/m/ 60 60 100.0% all 100 90 90.0%'
}

@test "a coverage report with no lines is a failure" {
	run -1 "$ROOT/tools/coverage-table.sh" <<<filename,line_total,line_covered
	contains "$output" 'no lines were counted'
}
