#!/bin/bash
# run.sh [PATTERN]...: scores percept on real programs, those of cases/ whose names match.
#
# Each program is recorded sick and cured, ROUNDS times in turn, and then judged. With CASES=FOLDER
# the inputs and the recordings are kept, and a later run judges the same recordings again.
set -euo pipefail
shopt -s inherit_errexit extglob

HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$HERE/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PERCEPT=${PERCEPT:-$BUILD/percept}
ROUNDS=${ROUNDS:-5}
PATTERNS=("${@:-*}")
# Debian's programs, and no wrapper or cache in front of them.
export PATH=/usr/bin:/bin:/usr/sbin LC_ALL=C.UTF-8 PROGRAMS=$HERE/programs ROOT
unset MAKEFLAGS MAKELEVEL MFLAGS

# Not on tmpfs: some of the programs wait for the disk.
SCRATCH=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$SCRATCH"' EXIT
CASES=$(realpath -m "${CASES:-$SCRATCH}")
mkdir -p "$CASES/inputs"

# shellcheck source=tests/real/record.bash
source "$HERE/record.bash"
# shellcheck source=tests/real/judge.bash
source "$HERE/judge.bash"
# shellcheck source=tests/real/judge_code.bash
source "$HERE/judge_code.bash"

# sick NAME KIND CULPRIT 'WHATIF OPTIONS' SICK CURED
#
# KIND and CULPRIT are patterns for the top finding. The options describe the cure to whatif; with
# none, it has no way to say that cure. The two commands run in the inputs' folder, on two CPUs.
# These may be set:
#
#	NEEDS      the targets of inputs.mk that the commands read
#	BEFORE     a command to run before the sick one, unrecorded; BEFORE_CURED likewise
#	AFTER      one to run after either
#	NOT_NOISE  an SQL condition for other work that the command causes
sick() {
	is_wanted "$1" || return 0
	record_pair "$1" sick "$TWO_CPUS" "$5" cured "$TWO_CPUS" "$6"
	judge_top "$1" "$2" "$3" "$CASES/$1".sick.*.dat
	[ -z "$4" ] || judge_prediction "$1" sick cured "$4"
}

# healthy NAME COMMAND: it keeps two CPUs busy. Its time is also predicted from a run on one.
healthy() {
	is_wanted "$1" || return 0
	record_pair "$1" one "$ONE_CPU" "$2" two "$TWO_CPUS" "$2"
	judge_healthy "$1" "$CASES/$1".two.*.dat
	judge_prediction "$1" one two '--cpus 2'
}

# coded NAME COMMAND KIND FUNCTION OBJECT HALVED...
#
# KIND, FUNCTION and OBJECT are patterns for the top finding; an OBJECT of file:NAME is any line of that
# file. Each HALVED is a function that does half of its work when it is the command's last argument.
coded() {
	local halved
	is_wanted "$1" || return 0
	for halved in "${@:6}"; do
		PROFILE=+code record_pair "$1" sick "$TWO_CPUS" "$2" "$halved" "$TWO_CPUS" "$2 $halved"
	done
	judge_code "$1" "$3" "$4" "$5"
	for halved in "${@:6}"; do
		judge_speedup "$1" "$halved"
	done
}

cd "$CASES/inputs"
for cases in "$HERE"/cases/*.bash; do
	# shellcheck source=/dev/null
	source "$cases"
done
print_score
print_code_score
