#!/usr/bin/env bats
# For a guest booted with lockdown=confidentiality, whose tracefs is empty.
load ../../common

@test "a recording says that lockdown is why it cannot start, or has only its command" {
	fails 1 'the kernel is in lockdown' percept start a.dat
	equal "$(compgen -G 'a.dat*')" ''
	percept run -o a.dat -- true 2>summary.txt
	contains "$(tr -s ' \n' ' ' <summary.txt)" 'the kernel is in lockdown'
	equal "$(query a.dat 'SELECT name FROM process WHERE in_scope' 2>/dev/null)" true
}

@test "doctor names lockdown, and sends no user to sudo for it" {
	for user in 0 65534; do
		# Root can still record its own commands.
		run "-$((user != 0))" setpriv --reuid $user "$PERCEPT" doctor --format json
		check=$(jq -r '.tables.checks[] | select(.check == "tracefs") | "\(.works) \(.detail): \(.fix)"' <<<"$output")
		contains "$check" '0 the kernel is in lockdown'
		contains "$check" ': Boot with lockdown=integrity'
	done
}
