#!/usr/bin/env bats
# What the other guest tests take for granted.
load ../common

@test "the guest has four CPUs, tracefs, cgroup v2 and a spare disk" {
	equal "$(nproc)" 4
	[ -w /sys/kernel/tracing/instances ]
	contains "$(cat /sys/fs/cgroup/cgroup.controllers)" cpu
	[ -b /dev/scratch ]
}
