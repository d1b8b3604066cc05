# shellcheck shell=bash
# Makes the recordings that $CASES does not have yet. Noise is judged as in the kernel's tests.

# shellcheck source=tests/kernel/noise.bash
source "$ROOT/tests/kernel/noise.bash"

TWO_CPUS=$(taskset -cp $$ | sed 's/.*: //' | tr , '\n' | awk -F- '{ for (n = $1; n <= $NF; n++) print n }' |
	head -n 2 | paste -sd,)
# shellcheck disable=SC2034 # run.sh reads it
ONE_CPU=${TWO_CPUS%,*}
HOG_PIDS=()
spoiled=0

query() {
	"$PERCEPT" sql --format csv "$1" "$2" | tail -n +2
}

# unrecorded COMMAND: its output is shown only if it fails.
unrecorded() {
	sh -c "$1" >"$SCRATCH/output" 2>&1 && return
	printf '%s failed:\n%s\n' "$1" "$(head -n 20 "$SCRATCH/output")" >&2
	return 1
}

# record_one FILE CPUS COMMAND BEFORE
record_one() {
	local stolen noise outside unknown steal
	until [ -e "$1" ]; do
		unrecorded "$4"
		stolen=$(stolen_ns "$2")
		if ! "$PERCEPT" run --session "real-$$" ${PROFILE:+--profile "$PROFILE"} -o "$SCRATCH/new.dat" -- \
			taskset -c "$2" sh -c "$3" >/dev/null 2>"$SCRATCH/errors" </dev/null; then
			printf '%s failed:\n%s\n' "$3" "$(head -n 20 "$SCRATCH/errors")" >&2
			return 1
		fi
		stolen=$(($(stolen_ns "$2") - stolen))
		unrecorded "${AFTER:-}"
		noise=$(noise_in "$SCRATCH/new.dat" "$2" "$stolen")
		IFS=, read -r outside unknown steal <<<"$noise"
		if is_clean "$outside" "$unknown" "$steal"; then
			mv "$SCRATCH/new.dat" "$1"
		elif ((++spoiled > SPOILED_LIMIT)); then
			echo "The machine is too busy: noise spoiled $spoiled recordings." >&2
			return 1
		fi
		rm -f "$SCRATCH"/new.dat*
	done
}

# record_pair NAME FIRST CPUS COMMAND SECOND CPUS COMMAND: in turn, so that drift falls on both alike.
record_pair() {
	local round
	[ ! -e "$CASES/$1.$5.$ROUNDS.dat" ] || return 0
	# shellcheck disable=SC2086 # a list of targets
	[ -z "${NEEDS:-}" ] || make -s -f "$HERE/inputs.mk" $NEEDS >/dev/null
	# The first run fills the page cache.
	sh -c "${BEFORE_CURED:-${BEFORE:-:}}; $7; ${AFTER:-:}" >/dev/null 2>&1 </dev/null
	for ((round = 1; round <= ROUNDS; round++)); do
		record_one "$CASES/$1.$2.$round.dat" "$3" "$4" "${BEFORE:-}"
		record_one "$CASES/$1.$5.$round.dat" "$6" "$7" "${BEFORE_CURED:-${BEFORE:-}}"
	done
}
