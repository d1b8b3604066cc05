# shellcheck shell=bash
# Figures with confidence intervals, from series that have a sample for each round. Source it after
# the harness. An interval is one word: "ESTIMATE LOW HIGH". intervals.awk has the method.

# added SERIES BASE [OTHER]: the interval of SERIES - BASE, or of its ratio to OTHER - BASE.
added() {
	(cd "$WORK/.samples" && paste "$@") | awk -f "$ROOT/tests/bench/lib/intervals.awk"
}

# scaled INTERVAL FACTOR
scaled() {
	local middle low high
	read -r middle low high <<<"$1"
	echo "$(calc "$middle * $2") $(calc "$low * $2") $(calc "$high * $2")"
}

# bounded LABEL INTERVAL UNIT [REMARK]
bounded() {
	local middle low high bounds=
	read -r middle low high <<<"$2"
	[ "$low" = unknown ] || bounds=$(printf '%.3g to %.3g' "$low" "$high")
	figure "$1" "$middle" "$3" "$(printf '%-20s %s' "$bounds" "${4:-}")"
}

# lies INTERVAL OPERATOR LIMIT: whether all of it does.
lies() {
	local low high
	read -r _ low high <<<"$1"
	[ "$(calc "($low $2 $3 && $high $2 $3)")" = 1 ]
}

# cost LABEL INTERVAL UNIT
cost() {
	if lies "$2" '>' 0 || lies "$2" '<' 0; then
		bounded "$@"
	else
		bounded "$@" 'cannot be told apart from 0'
	fi
}

# surely_at_most LABEL INTERVAL LIMIT UNIT: neither met nor missed while the interval holds the limit.
surely_at_most() {
	local verdict='cannot be told apart'
	if lies "$2" '<=' "$3"; then verdict=met; elif lies "$2" '>' "$3"; then verdict=MISSED; fi
	bounded "$1" "$2" "$4" "$(printf '%-16s %s' "at most $3" "$verdict")"
}
