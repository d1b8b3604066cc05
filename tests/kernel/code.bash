# Shared by the tests of --profile code: load it after `kernel`. They read a.dat.
CODED_SOURCE=$ROOT/tests/workloads/coded.c

record_code() {
	record --profile +code -- "$@"
}

# samples_in FUNCTION: an SQL condition on `sample`.
samples_in() {
	echo "stack_id IN (SELECT stack_id FROM stack_frame WHERE function GLOB '$1')"
}

# waits_in FUNCTION: the distinct call, operation, kind and object of its blocked samples.
waits_in() {
	query a.dat "SELECT DISTINCT call, operation, kind, name FROM sample JOIN wait_object USING (object_id)
		WHERE is_blocked AND $(samples_in "$1") ORDER BY name" | paste -sd ' '
}

# usual_stack FUNCTION [CONDITION]: its most frequent stack, from it outward, without the C library.
usual_stack() {
	query a.dat "WITH usual AS (SELECT stack_id FROM sample WHERE $(samples_in "$1") AND ${2:-1} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1)
		SELECT function FROM stack_frame JOIN usual USING (stack_id) WHERE module NOT GLOB '*/libc.so*'
		AND depth >= (SELECT min(depth) FROM stack_frame JOIN usual USING (stack_id) WHERE function GLOB '$1')
		ORDER BY depth" | paste -sd ' '
}

# line_of MARK: the number of the line of coded.c that has it.
line_of() {
	grep -n "/\* at: $1 \*/" "$CODED_SOURCE" | cut -d : -f 1
}

# start_asleep [PREFIX]...: `coded asleep` in the background, blocked for good. $! is its pid.
start_asleep() {
	background "$@" asleep >asleep.txt
	eventually grep -q asleep asleep.txt
	eventually grep -q '^State:.S' "/proc/$!/status"
}

# The checks that the guests' kernels get too.

check_locks() {
	local heap_lock
	heap_lock=$(record_code coded locks)
	equal "$(waits_in take_lock)" "futex,wait,futex,$heap_lock futex,wait,futex,cache_lock futex,wait,futex,table+0x40"
	equal "$(waits_in wait_by_number)" futex,wait,futex,plain_word
	equal "$(query a.dat "SELECT DISTINCT line, file GLOB '/*/coded.c' FROM stack_frame WHERE function = 'take_lock' AND stack_id IN
		(SELECT stack_id FROM sample WHERE is_blocked AND call = 'futex')")" "$(line_of take_lock),1"
}

# check_rare_wait PROGRAM
check_rare_wait() {
	record_code "$1" rare
	equal "$(usual_stack rare_wait is_blocked)" 'rare_wait rare main _start'
	holds a.dat "count(*) > 0 FROM sample JOIN wait USING (utid) WHERE is_blocked AND $(samples_in rare_wait)
		AND dur > 2.5e8 AND sample.ts BETWEEN wait.ts AND wait.ts + dur"
}
