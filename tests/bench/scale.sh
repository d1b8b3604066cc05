#!/bin/bash
# growth with the size of a recording
source "$(dirname "$0")/lib/harness.bash"
need_tracing
loops=$(sized 300000 3000)
record small.dat -- "${PIPE[@]}" "$loops"
record large.dat -- "${PIPE[@]}" $((10 * loops))

at() {
	rm -f "$1.dat.db"
	measure "why-$1" percept why "$1.dat"
	measure "load-$1" percept load "$1.dat" -o "$1.db"
}
small() { at small; }
large() { at large; }
RUNS=$((RUNS < 3 ? RUNS : 3)) alternate small large
for verb in why load; do
	at_most "$verb: time, for ten times the switches" "$(ratio "$verb-large.s" "$verb-small.s")" 13 x
	at_most "$verb: memory" "$(ratio "$verb-large.mb" "$verb-small.mb")" 1.5 x
done

for format in jsonl perfetto chrome otlp folded csv clickhouse; do
	for size in small large; do
		output=/dev/null
		[[ $format != c[sl]* ]] || output=tables
		measure "$format-$size" percept export "$size.dat" --format "$format" -o "$output"
		rm -rf tables
	done
	at_most "export to $format: memory" "$(ratio "$format-large.mb" "$format-small.mb")" 1.5 x
done

percept html large.dat -o large.html 2>/dev/null
at_most 'the page of the large one' "$(calc "$(bytes large.html) / 1e6")" 10 MB
[ -d "$ROOT/node_modules" ] || skip 'the time to the first view needs "make test-browser" first'
at_most 'its first view' "$(calc "$(node "$ROOT/tests/browser/look.js" large.html) / 1000")" 2 s
