#!/bin/bash
# peers.sh: percept beside two other profilers, on the C program of cases/code.bash. It takes a minute.
#
# Coz predicts the gain from halving a function's work, and perf gives the shares of running time.
set -euo pipefail
shopt -s inherit_errexit

HERE=$(cd "$(dirname "$0")" && pwd)
PERCEPT=${PERCEPT:-${BUILD:-$HERE/../../build}/percept}
SOURCE=$HERE/programs/code/shop.c
ROUNDS=3
export PATH=/usr/bin:/bin:/usr/sbin LC_ALL=C.UTF-8

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

# shellcheck source=tests/real/judge.bash
source "$HERE/judge.bash"

# record KIND: once for each kind.
record() {
	[ -e "$1.dat" ] || "$PERCEPT" run --session "peers-$$" --profile +code -o "$1.dat" -- ./shop "$1" 2>errors ||
		{ cat errors >&2 && return 1; }
}

# real_ns KIND [FUNCTION]
real_ns() {
	local start=$EPOCHREALTIME
	./shop "$@"
	echo $(((${EPOCHREALTIME/./} - ${start/./}) * 1000))
}

# coz_ns KIND FUNCTION PERCENT: the run's time less Coz's own delays. Coz is told the line that does the work.
coz_ns() {
	local line
	line=$(awk "/NOINLINE.*[ *]$2\\(/ { print NR + 2 }" "$SOURCE")
	rm -f profile.coz
	timeout 10 coz run --end-to-end --fixed-line "shop.c:$line" --fixed-speedup "$3" --- ./shop "$1" 2>errors ||
		{ tail -n 3 errors >&2 && return 1; }
	grep -oP '\tduration=\K\d+' profile.coz
}

median_run() {
	local round
	for ((round = 0; round < ROUNDS; round++)); do "$@"; done | median
}

# gain BEFORE AFTER
gain() {
	awk "BEGIN { printf \"%.1f%%\", 100 * (1 - $2 / $1) }"
}

# against_coz KIND FUNCTION
against_coz() {
	local before after real ours start seconds
	before=$(real_ns "$1") after=$(real_ns "$1" "$2")
	real=$(gain "$before" "$after")
	record "$1"
	ours=$("$PERCEPT" whatif --format json --speedup-func "$2=2" "$1.dat" |
		jq -r '.tables.whatif[0] | "\(.baseline_ns) \(.estimate_ns)"')
	start=$SECONDS
	before=$(median_run coz_ns "$1" "$2" 0)
	after=$(median_run coz_ns "$1" "$2" 50)
	seconds=$((SECONDS - start))
	printf '%-8s %-12s %7s %8s %7s   %d runs, %d s\n' "$1" "$2" "$real" "$(gain "${ours% *}" "${ours#* }")" \
		"$(gain "$before" "$after")" $((2 * ROUNDS)) "$seconds"
}

# against_perf KIND FUNCTION...: each with its callees, and the standard deviation of the difference.
against_perf() {
	record "$1"
	perf record -q -e cpu-clock -F 997 --call-graph dwarf -o perf.data ./shop "$1"
	perf script -i perf.data -F comm,ip,sym --no-inline >perf.txt 2>/dev/null
	"$PERCEPT" export --format folded --weight running "$1.dat" | awk -v kind="$1" -v names="${*:2}" '
		BEGIN { count = split(names, name) }
		NR == FNR { samples += /^[^ \t]/; theirs[$2]++; next }
		{ ns += $NF; for (i = 1; i <= count; i++) if ($0 ~ ";" name[i] "[; ]") ours[i] += $NF }
		END {
			for (i = 1; i <= count; i++) {
				share = theirs[name[i]] / samples
				printf "%-8s %-12s %6.1f%% %6.1f%% %9.1f%%\n", kind, name[i], 100 * ours[i] / ns, 100 * share,
					100 * sqrt(share * (1 - share) * (1e9 / 199 / ns + 1 / samples))
			}
		}' perf.txt -
}

# Coz reads neither DWARF 5 nor GCC's location views.
gcc -O2 -gdwarf-4 -gno-variable-location-views -fopenmp -pthread -o shop "$SOURCE"

printf '%-21s %7s %8s %7s\n' 'Gain from half of' real percept Coz
against_coz path render
against_coz path checksum
against_coz locks rebalance
against_coz barrier refine_mesh

printf '\n%-21s %7s %7s %10s\n' 'Share of running time' percept perf deviation
against_perf path checksum render arrange load
against_perf locks rebalance parse
