#!/usr/bin/env bats
# For a guest booted with lockdown=integrity, as Secure Boot sets it.
load ../../common
load ../../kernel/kernel

@test "integrity allows calls and stacks, and a rise to confidentiality is named" {
	contains "$(cat /sys/kernel/security/lockdown)" '[integrity]'
	record --profile +stacks,+code --func callee:handle --sig '(int)' -- callee steady 3 200000
	equal "$(query a.dat 'SELECT args FROM call' | xargs)" '0 1 2'
	holds a.dat "count(*) > 0 FROM wait JOIN thread USING (utid) WHERE in_scope AND site = 'sleep'"
	holds a.dat 'count(*) > 0 FROM sample'
	echo confidentiality >/sys/kernel/security/lockdown
	fails 1 'the kernel is in lockdown' ours start b.dat
}
