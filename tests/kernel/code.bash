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
