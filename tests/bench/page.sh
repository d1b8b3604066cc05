#!/bin/bash
# the page of a generated trace of 256 CPUs and 10,000 threads, in Chromium with no GPU
source "$(dirname "$0")/lib/harness.bash"
[ -d "$ROOT/node_modules" ] || skip 'this needs "make test-browser" first'
flood 256 10000 "$(sized 5000000 100000)" >a.dat
measure html percept html a.dat -o a.html
figure 'making it' "$(median html.s)" s
at_most 'its size' "$(calc "$(bytes a.html) / 1e6")" 10 MB

look() {
	sample open.s "$(calc "$(node "$ROOT/tests/browser/look.js" a.html) / 1000")"
	sample sums.fps "$(node "$ROOT/tests/browser/pan.js" a.html)"
	sample threads.fps "$(node "$ROOT/tests/browser/pan.js" a.html '#group=none')"
	sample cpus.fps "$(node "$ROOT/tests/browser/pan.js" a.html '#flips=cpus')"
}
RUNS=$((RUNS < 3 ? RUNS : 3)) alternate look
at_most 'its first view' "$(median open.s)" 2 s
at_least 'panning, as it opens' "$(median sums.fps)" 30 fps
at_least 'panning, with a lane for each thread' "$(median threads.fps)" 30 fps
at_least 'panning, with a lane for each CPU' "$(median cpus.fps)" 30 fps
