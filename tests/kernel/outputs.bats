#!/usr/bin/env bats
# Outputs that would replace a recording in progress.
load ../common
load kernel

@test "a snapshot does not replace the file that is being recorded" {
	ours start a.dat
	fails 2 'is the input' percept snapshot --session "$SESSION" ./a.dat.part
	ours stop
	equal "$(echo a.dat*)" a.dat
	equal "$(query a.dat 'SELECT stop_reason FROM recording')" stop
}
