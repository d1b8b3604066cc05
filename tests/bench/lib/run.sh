#!/bin/bash
# run.sh [NAME]...: runs the benchmarks, and keeps what they print in $BUILD/bench.txt.
# A missed target is a result; only a benchmark that could not run is a failure.
set -uo pipefail
folder=$(cd "$(dirname "$0")/.." && pwd)
results=$BUILD/bench.txt
mapfile -t known < <(basename -s .sh "$folder"/*.sh)
[ $# -gt 0 ] || set -- "${known[@]}"

for name; do
	[ -f "$folder/$name.sh" ] && continue
	echo "There is no benchmark \"$name\". There are: ${known[*]}" >&2
	exit 2
done

run_all() {
	local name failed=0
	echo "Linux $(uname -r), $(nproc) CPUs:$(grep -m1 '^model name' /proc/cpuinfo | cut -d: -f2)"
	[ -z "${SMALL:-}" ] || echo 'Small sizes: these figures show only that the benchmarks work.'
	for name; do
		printf '\n%s: %s\n' "$name" "$(sed -n '2s/^# //p' "$folder/$name.sh")"
		bash "$folder/$name.sh" </dev/null || { echo "  FAILED" && failed=1; }
	done
	return "$failed"
}

run_all "$@" | tee "$results"
status=$?
printf '\n%d targets met, %d missed. This is saved in %s.\n' \
	"$(grep -c ' met$' "$results")" "$(grep -c ' MISSED$' "$results")" "$results"
exit "$status"
