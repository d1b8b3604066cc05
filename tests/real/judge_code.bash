# shellcheck shell=bash
# As judge.bash, for what stacks add: the top finding's function and object, and --speedup-func.

code_runs=0 right_kinds=0 right_places=0 speedup_errors=()

# is_object SAID WANTED
is_object() {
	# shellcheck disable=SC2053 # it is a pattern
	if [[ $2 == file:* ]]; then grep -qxF -- "$1" "${2#file:}"; else [[ $1 == $2 ]]; fi
}

# judge_code NAME KIND FUNCTION OBJECT
# shellcheck disable=SC2053 # they are patterns
judge_code() {
	local file kind function object runs=0 right=0 wrong=''
	for file in "$CASES/$1".sick.*.dat; do
		IFS=$'\t' read -r kind function object < <("$PERCEPT" why --format json "$file" 2>/dev/null |
			jq -r '.tables.findings[0] | [.kind, .function, .object] | map(. // "-") | @tsv')
		((++runs))
		if [[ $kind == $2 ]]; then ((++right_kinds)); else wrong="WRONG KIND: $kind $function $object"; fi
		if [[ $function == $3 ]] && is_object "$object" "$4"; then
			((++right))
		else
			wrong="WRONG: $kind $function $object"
		fi
	done
	((code_runs += runs, right_places += right))
	printf '%-20s code %d of %d: %s\n' "$1" "$right" "$runs" "${wrong:-$kind $function $object}" | cut -c 1-120
}

# judge_speedup NAME FUNCTION: a refusal counts as a prediction of no time at all.
judge_speedup() {
	local file said real error
	said=$(for file in "$CASES/$1".sick.*.dat; do
		{ "$PERCEPT" whatif --format json --speedup-func "$2=2" "$file" 2>/dev/null || echo '{}'; } |
			jq '.tables.whatif[0].estimate_ns // 0'
	done | median)
	real=$(median_of 'SELECT wall_ns FROM focus' "$CASES/$1.$2".*.dat)
	error=$(awk "BEGIN { print 100 * ($said / $real - 1) }")
	speedup_errors+=("${error#-}")
	awk "BEGIN { printf \"%-20s whatif --speedup-func $2=2: %.2fs; real %.2fs; error %+.1f%%\n\", \"\",
		$said / 1e9, $real / 1e9, $error }"
}

print_code_score() {
	((code_runs)) || return 0
	figure "With stacks: the top finding's kind" "$right_kinds" "$code_runs" 90%
	figure '  its function and object' "$right_places" "$code_runs" 90%
	figure '  --speedup-func within 10%' "$(printf '%s\n' "${speedup_errors[@]}" | awk '$1 <= 10' | wc -l)" \
		${#speedup_errors[@]} all
	printf '%-56s %5.1f%%\n' '  its median error' "$(printf '%s\n' "${speedup_errors[@]}" | median)"
}
