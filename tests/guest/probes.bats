#!/usr/bin/env bats
# The probes that older kernels get.
# shellcheck disable=SC2016 # single quotes are for the inner shell
# bats file_tags=arm64
load ../common
load ../kernel/kernel

@test "a process under seccomp gets no return probe where that makes a system call" {
	record --func callee:handle --sig '(int):long' -- \
		sh -c 'cut -c 1 /sys/kernel/tracing/uprobe_events >kinds; callee sandboxed 3'
	equal "$(query a.dat 'SELECT args, result FROM call' | xargs)" '0,0 1,2 2,4'
	if [[ $(uname -r) = 6.12.* ]]; then
		equal "$(sort -u kinds | xargs)" p
	else
		equal "$(sort -u kinds | xargs)" 'p r'
	fi
}

@test "an entry comes before the site on the same instruction, and all sites are removed" {
	record --func callee:fib --sig '(int):int' --where 'arg1 == 7' --func callee:leap --sig '(ptr):str' --where 'arg1 == 1' -- callee recursion
	equal "$(query a.dat 'SELECT result, count(*) FROM call GROUP BY 1')" 13,6
	equal "$(cat /sys/kernel/tracing/uprobe_events)" ''
}
