#!/bin/bash
# Scores percept on a machine larger than this one. A guest's CPUs take turns on one of the host's,
# but each counts all of that time as its own. So work of a fixed CPU time lasts as long there as on
# real CPUs, and a cure can be timed. With CASES=FOLDER the recordings are kept, and used again.
set -euo pipefail
shopt -s inherit_errexit extglob

HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$HERE/../../.." && pwd)
export BUILD=${BUILD:-$ROOT/build}
PERCEPT=${PERCEPT:-$BUILD/percept}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
CASES=${CASES:-$SCRATCH/cases}

# shellcheck source=tests/real/record.bash
source "$HERE/../record.bash"
# shellcheck source=tests/real/judge.bash
source "$HERE/../judge.bash"

sick() {
	judge_top "$1" "$2" "$3" "$CASES/$1.sick.1.dat"
	judge_prediction "$1" sick cured "$4"
}

healthy() {
	judge_healthy "$1" "$CASES/$1.1.dat"
}

[ -d "$CASES" ] || "$ROOT/tests/guest/boot.sh" -c 16 -o "$CASES" -p ninja -p xargs -- /percept/tests/real/large/record.sh
# shellcheck source=tests/real/large/cases.bash
source "$HERE/cases.bash"
print_score
