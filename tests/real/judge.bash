# shellcheck shell=bash
# Prints a line for each answer, and at the end the score. Every recording's diagnosis counts. A
# prediction is the median of those from each recording, against the median of the real runs.

tops=0 right_tops=0 healthy_runs=0 false_alarms=0 within_bounds=0 errors=() steady_errors=() spreads=()

# Whether the name matches one of PATTERNS.
is_wanted() {
	local pattern
	for pattern in "${PATTERNS[@]}"; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $1 != $pattern ]] || return 0
	done
	return 1
}

median() {
	sort -g | awk '{ v[NR] = $1 } END { printf "%.9g\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# The machine's own steal is a true finding, but it is not the program's.
top_finding() {
	"$PERCEPT" why --format json "$1" 2>/dev/null |
		jq -r '.tables.findings | map(select(.kind != "steal"))[0] | if . then "\(.kind) \(.culprit)\(if .job then " in \(.job)" else "" end)" else "no finding" end'
}

# tally NAME WANTED FILE...: counts in $right the files whose top finding matches the pattern.
tally() {
	local file said wrong=''
	right=0
	for file in "${@:3}"; do
		said=$(top_finding "$file")
		# shellcheck disable=SC2053 # it is a pattern
		if [[ $said == $2 ]]; then ((++right)); else wrong="WRONG: $said"; fi
	done
	printf '%-20s why %d of %d: %s\n' "$1" "$right" $(($# - 2)) "${wrong:-$said}" | cut -c 1-120
}

# judge_top NAME KIND CULPRIT FILE...
judge_top() {
	tally "$1" "$2 $3" "${@:4}"
	((tops += $# - 3, right_tops += right)) || true
}

# judge_healthy NAME FILE...
judge_healthy() {
	tally "$1" 'no finding' "${@:2}"
	((healthy_runs += $# - 1, false_alarms += $# - 1 - right)) || true
}

# median_of SQL FILE...
median_of() {
	local file
	for file in "${@:2}"; do query "$file" "$1" 2>/dev/null; done | median
}

# note_spread FILE...: the floor of any prediction, which is how well each real run's like foretell it.
note_spread() {
	local times run others
	(($# > 1)) || return 0
	times=$(for run; do median_of 'SELECT wall_ns FROM focus' "$run"; done)
	for ((run = 1; run <= $#; run++)); do
		others=$(sed "${run}d" <<<"$times" | median)
		spreads+=("$(sed -n "${run}p" <<<"$times" | awk "{ error = 100 * ($others / \$1 - 1); print error < 0 ? -error : error }")")
	done
}

# judge_prediction NAME BEFORE AFTER OPTIONS
judge_prediction() {
	local file answers real column said=() error is_within work
	answers=$(for file in "$CASES/$1.$2".*.dat; do
		# With no finding to fix, percept's answer is that nothing would change.
		{ eval "\"\$PERCEPT\" whatif --format json \"\$file\" $4" || "$PERCEPT" whatif --format json "$file"; } 2>/dev/null |
			jq -r '.tables.whatif[0] | "\(.estimate_ns) \(.lower_ns) \(.upper_ns) \(.work_ns + .daemon_ns)"'
	done)
	real=$(median_of 'SELECT wall_ns FROM focus' "$CASES/$1.$3".*.dat)
	note_spread "$CASES/$1.$3".*.dat
	for column in 1 2 3 4; do
		said+=("$(cut -d ' ' -f "$column" <<<"$answers" | median)")
	done
	read -r error is_within < <(awk "BEGIN { print 100 * (${said[0]} / $real - 1), (${said[1]} <= $real && $real <= ${said[2]}) }")
	errors+=("${error#-}")
	# The cured program's CPU time, against the replay's. A recording cannot foretell a change in it.
	work=$(median_of 'SELECT running_ns + coalesce(daemon_ns, 0) FROM scope_summary, verdict' "$CASES/$1.$3".*.dat)
	work=$(awk "BEGIN { printf \"%.0f\", 100 * ($work / ${said[3]} - 1) }")
	((${work#-} > 10)) || steady_errors+=("${error#-}")
	((within_bounds += is_within)) || true
	awk -v options="$4" "BEGIN { printf \"%-20s whatif %s: %.2fs (%.2f to %.2f); real %.2fs%s; error %+.1f%%; work %+d%%\n\", \"\", options,
		${said[0]} / 1e9, ${said[1]} / 1e9, ${said[2]} / 1e9, $real / 1e9, $is_within ? \"\" : \", OUT OF BOUNDS\", $error, $work }"
}

# figure LABEL PART WHOLE TARGET
figure() {
	(($3 == 0)) || printf '%-44s %4d of %-4d %4d%%   target %s\n' "$1" "$2" "$3" $((100 * $2 / $3)) "$4"
}

count_close() {
	printf '%s\n' "$@" | awk 'NF && $1 <= 15' | wc -l
}

print_score() {
	echo
	figure "Top finding's kind and culprit" "$right_tops" "$tops" 90%
	figure 'Healthy runs with any finding' "$false_alarms" "$healthy_runs" none
	figure 'Predictions within 15%' "$(count_close "${errors[@]}")" ${#errors[@]} 90%
	figure '  where the work changed by at most 10%' "$(count_close "${steady_errors[@]}")" ${#steady_errors[@]} 90%
	figure 'Real time within the bounds' "$within_bounds" ${#errors[@]} 95%
	((${#errors[@]} == 0)) ||
		printf '%-56s %5.1f%%   target 5%%\n' 'Median error' "$(printf '%s\n' "${errors[@]}" | median)"
	((${#spreads[@]} == 0)) ||
		printf 'The floor, a real run foretold by the other real runs: median error %.1f%%; %d of %d within 15%%\n' \
			"$(printf '%s\n' "${spreads[@]}" | median)" "$(count_close "${spreads[@]}")" ${#spreads[@]}
}
