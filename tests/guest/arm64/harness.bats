#!/usr/bin/env bats
# What the other tests take for granted.
# bats file_tags=arm64
load ../../common

@test "the guest is arm64, signs its pointers, and can trace and compile" {
	equal "$(uname -m)" aarch64
	grep -qw paca /proc/cpuinfo
	can_trace
	g++ --version
}
