#!/bin/bash
# vacuity.sh FILE|FOLDER...: checks that each of those bats tests can fail. It runs them against a
# percept that crashes, and against one that prints nothing and succeeds. No test may pass.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
total=$(bats --count "$@")
verdict=0

for status in 139 0; do
	mkdir "$work/$status"
	printf '#!/bin/sh\nexit %d\n' "$status" >"$work/$status/percept"
	chmod 755 "$work/$status/percept"
	PERCEPT=$work/$status/percept PATIENCE_S=1 bats --tap "$@" >"$work/$status/tap" 2>&1 &
done
wait
for status in 139 0; do
	failed=$(grep -c '^not ok ' "$work/$status/tap") || true
	skipped=$(grep -c '^ok .* # skip' "$work/$status/tap") || true
	echo "With a percept that only exits $status: $failed of $total tests failed, and $skipped were skipped."
	if ((failed == 0 || failed + skipped != total)); then
		grep '^ok ' "$work/$status/tap" | grep -v ' # skip' | sed 's/^ok [0-9]*/  passed:/' || tail "$work/$status/tap"
		verdict=1
	fi
done
exit "$verdict"
