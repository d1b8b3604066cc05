#!/usr/bin/env bats
# Stacks whose return address is in the link register.
# bats file_tags=arm64
load ../../common
load ../../kernel/kernel
load ../../kernel/code

@test "/proc has no link register, and a caller is the right one or else missing" {
	echo '#include <sys/syscall.h>
		#include <unistd.h>
		int word;
		void once(void) { syscall(SYS_futex, &word, 0, 0, 0); }
		void twice(void) { syscall(SYS_getpid); syscall(SYS_futex, &word, 0, 0, 0); }
		int main(int argc, char **argv) { argc == 1 ? once() : twice(); }' >waits.c
	cc -g -o waits waits.c
	background ./waits
	known=$!
	background ./waits twice
	for pid in $known $!; do
		eventually grep -q '^98 ' "/proc/$pid/syscall"
	done
	ours start a.dat --profile +code --pid $known --pid $!
	ours snapshot b.dat
	ours stop
	equal "$(query a.dat "SELECT tid = $known, is_cut, f.function, f.line FROM sample JOIN thread USING (utid)
		JOIN stack USING (stack_id) JOIN stack_frame f USING (stack_id) WHERE f.depth < 3 ORDER BY 1, f.depth" | xargs)" \
		'0,1,syscall, 1,0,syscall, 1,0,once,4 1,0,main,6'
}

@test "a function with no rules and no frame keeps its caller" {
	echo 'void bare(long turns);
		__asm__(".type bare, %function; bare: subs x0, x0, 1; b.ne bare; ret; .size bare, . - bare");
		void outer(void) { char room[200]; bare(50000000); }
		int main(void) { outer(); }' >bare.c
	cc -o bare bare.c
	record_code ./bare
	equal "$(usual_stack bare)" 'bare outer main _start'
}
