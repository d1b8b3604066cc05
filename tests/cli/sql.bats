#!/usr/bin/env bats
# How `percept sql` prints its results.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	story a.jsonl 'make: work 10ms'
}

# count_to N: a query that has N rows.
count_to() {
	echo "WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < $1) SELECT n FROM c"
}

@test "text keeps the query's own column names, and spells out NULL" {
	run -0 percept sql a.jsonl "SELECT running_ns, NULL AS x, x'00ff' AS b FROM scope_summary; SELECT 1 AS none WHERE 0"
	equal "$output" $'running_ns  x     b\n  10000000  NULL  00ff\n\nnone'
}

@test "long text is aligned a page at a time, with no row lost and no empty last page" {
	percept sql a.jsonl "$(count_to 50001)" >over.txt
	equal "$(grep -c n over.txt) $(awk '{ sum += $1 } END { print sum }' over.txt)" "2 $((50001 * 50002 / 2))"
	percept sql a.jsonl "$(count_to 50000)" >exact.txt
	equal "$(grep -c n exact.txt) $(wc -l <exact.txt)" '1 50001'
}

@test "a query that fails part of the way leaves no valid JSON" {
	run -1 --separate-stderr percept sql a.jsonl --format json "SELECT abs(-9223372036854775805 - n) AS v FROM ($(count_to 5))"
	contains "$output" 9223372036854775807
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" 'integer overflow'
	run ! jq . <<<"$output"
}
