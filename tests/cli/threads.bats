#!/usr/bin/env bats
# The answers do not depend on the number of threads that work them out.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# answers FILE: all that the pool of threads has a part in.
answers() {
	percept load "$1" -o all.db --full 2>/dev/null
	sqlite3 all.db .dump | grep -v '^INSERT INTO _\(chunk\|path_chunk\) ' | cksum
	percept html "$1" --no-cache -o page.html 2>/dev/null
	cksum <page.html
	percept sql "$1" --no-cache 'SELECT * FROM finding; SELECT * FROM blame; SELECT * FROM _ledger_part; SELECT * FROM phase' 2>/dev/null
	percept whatif "$1" --no-cache --cpus 6 --format json 2>/dev/null
	percept sql "$1" --no-cache --from 1ms 'SELECT state, utid % 7, sum(dur) FROM thread_state GROUP BY 1, 2' 2>/dev/null
}

same_for_any_number() {
	PERCEPT_THREADS=1 answers "$1" >one.txt
	contains "$(<one.txt)" Running
	for count in 2 7; do
		PERCEPT_THREADS=$count answers "$1" >more.txt
		diff one.txt more.txt
	done
}

@test "a job with findings has the same tables and page for any number of threads" {
	story a.jsonl 'cpus 4' 'main: work 30ms; repeat 4; thread worker; end; join; repeat 3; disk 170ms; end' \
		'outside hog: forever; work 3ms; sleep 5ms; end' \
		'worker: repeat 9000; work 5us~50%; lock; work 10us~50%; unlock; end'
	same_for_any_number a.jsonl
	holds all.db 'count(*) > 1 FROM finding'
}

@test "so has a whole machine, whose pages are unpacked side by side" {
	flood 4 1200 40000 >a.dat
	same_for_any_number a.dat
}

@test "a number of threads that is no number is refused" {
	story a.jsonl 'make: work 10ms'
	PERCEPT_THREADS=many fails 2 'PERCEPT_THREADS is not a number' percept why a.jsonl
}
