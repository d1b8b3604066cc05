#!/usr/bin/env bats
# For a guest booted with lockdown=confidentiality, whose tracefs is empty.
load ../../common

@test "a recording says that lockdown is why it cannot start" {
	fails 125 'the kernel is in lockdown' percept run -o a.dat -- true
	fails 1 lockdown=integrity percept start a.dat
	equal "$(compgen -G 'a.dat*')" ''
}

@test "doctor names lockdown, and sends no user to sudo for it" {
	for user in 0 65534; do
		run -1 setpriv --reuid $user "$PERCEPT" doctor --format json
		check=$(jq -r '.tables.checks[] | select(.check == "tracefs") | "\(.works) \(.detail): \(.fix)"' <<<"$output")
		contains "$check" '0 the kernel is in lockdown'
		contains "$check" ': Boot with lockdown=integrity'
	done
}
