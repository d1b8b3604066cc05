#!/bin/bash
# run.sh short|SECONDS TARGET...: runs fuzz targets one after another, from generated seeds and from
# tests/fuzz/inputs/TARGET. An input that fails is left in $BUILD/fuzz/faults: once the fault is
# mended, move it to inputs/TARGET under a name that says what it holds.
set -uo pipefail
folder=$(cd "$(dirname "$0")" && pwd)
work=$BUILD/fuzz
length=$1
shift
export UBSAN_OPTIONS=print_stacktrace=1 FUZZ_RECORDING=$folder/../fixtures/recording-1.dat

# How many inputs make about five seconds. A count, unlike a time, makes a pass repeatable.
short_runs() {
	case $1 in
	units | function | gate) echo 100000 ;;
	*) echo 400 ;;
	esac
}

fuzz() {
	local target=$1 corpus=$work/corpus/$1 options=("-max_total_time=$length")
	if [ "$length" = short ]; then
		corpus=$work/short/$target options=(-seed=1 "-runs=$(short_runs "$target")")
		rm -rf "$corpus"
	fi
	mkdir -p "$corpus" "$work/faults"
	"$folder/seeds.sh" "$target" "$corpus" || return
	[ ! -d "$folder/inputs/$target" ] || cp "$folder/inputs/$target"/* "$corpus"
	"$work/tests/fuzz/${target}_fuzz" "${options[@]}" -max_len=16384 -timeout=60 \
		-malloc_limit_mb=1024 "-artifact_prefix=$work/faults/$target-" "$corpus"
}

failed=0
for target; do
	if fuzz "$target" >"$work/$target.log" 2>&1; then
		printf '%-13s %s\n' "$target" "$(tail -n 1 "$work/$target.log")"
	else
		tail -n 60 "$work/$target.log"
		echo "$target FAILED" && failed=1
	fi
done
exit "$failed"
