#!/bin/bash
# Runs in a guest with 8 CPUs, whose times mean nothing: it checks the shape of each answer alone.
set -euo pipefail
right=0 all=0

# shape 'KIND PROGRAM' COMMAND: the pattern is for the top finding.
shape() {
	local said verdict=right
	percept run -o a.dat -- sh -c "$2" >/dev/null 2>&1 </dev/null
	said=$(percept sql --format csv a.dat "SELECT coalesce((SELECT kind || ' ' || program
		FROM finding JOIN process USING (upid) WHERE kind != 'steal' ORDER BY rank LIMIT 1), 'no finding')" 2>/dev/null | tail -n 1)
	# shellcheck disable=SC2053 # it is a pattern
	if [[ $said == $1 ]]; then ((++right)); else verdict=WRONG; fi
	((++all))
	printf '%-56s %s: %s\n' "$2" "$verdict" "$said"
}

cd /tmp
seq 150000 >numbers
printf 'all: %s\njob%%: ; @pigz -9 -p1 <numbers >/dev/null\n' "$(seq -s ' ' -f job%g 12)" >Makefile
shape 'job_limit make' 'make'
shape 'job_limit make' 'make -j2'
shape 'job_limit xargs' 'seq 12 | xargs -P2 -I{} pigz -9 -p1 -c numbers'
shape 'lock_contention flock' 'seq 12 | xargs -P8 -I{} flock lock pigz -9 -p1 -c numbers'
shape 'serial xz' 'xz -T1 -2 -c numbers numbers'
shape 'serial pigz' 'pigz -9 -p3 -c numbers numbers numbers'
shape 'pipeline_bottleneck xz' 'cat numbers numbers numbers | xz -T1 -2 | wc -c'
shape 'sleep_polling sleep' 'sleep 1; sleep 1; pigz -c numbers'
printf "\n%-44s %4d of %d\n" 'Shapes on 8 CPUs' "$right" "$all"
