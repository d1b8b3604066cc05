#!/usr/bin/env bats
# A probe goes where the program's calls go.
load ../common
load kernel

results() {
	query a.dat 'SELECT function, result, count(*) FROM call GROUP BY 1, 2' | xargs
}

@test "an IFUNC's calls are those of the implementation that the loader chose" {
	echo 'static int plain(void) { return 1; }
		int fast(void) { return 2; }
		static volatile int is_fast = FAST;
		static void *choose(void) { return is_fast ? fast : plain; }
		int work(void) __attribute__((ifunc("choose")));' >work.c
	echo 'int work(void); int main(void) { work(); work(); work(); }' >main.c
	for fast in 0 1; do
		for flags in -O0 '-O2 -s'; do
			# shellcheck disable=SC2086 # several flags
			cc $flags -DFAST=$fast -shared -fPIC -o libwork.so work.c
			cc -o main main.c "$PWD/libwork.so"
			record --func libwork.so:work --sig :int -- ./main
			equal "$(results)" "work,$((fast + 1)),3"
		done
	done
	cc -O2 -DFAST=1 -fno-pie -no-pie -o main main.c work.c
	record --func work --sig :int -- ./main
	equal "$(results)" work,2,3
}

@test "an IFUNC whose resolver hides its choice is refused" {
	echo 'static int plain(void) { return 0; }
		static void *find(void) { return plain; }
		static void *choose(void) { return find(); }
		int work(void) __attribute__((ifunc("choose")));
		int main(void) { return work(); }' >main.c
	cc -o main main.c
	fails 125 'name its implementations' ours run -o a.dat --func work -- ./main
}

@test "an entry's probe moves past AVX instructions, or else the function is left out aloud" {
	grep -qw avx /proc/cpuinfo || skip 'this CPU has no AVX'
	cat >code.s <<-'END'
		.macro function name, body:vararg
		.globl \name; .type \name, @function; \name: \body; lea 1(%rdi), %rax; ret; .size \name, . - \name
		.endm
		function f_vector, vpor %xmm1, %xmm0, %xmm0
		function f_clobbers, vmovq %xmm0, %rdi
		function f_locks, lock orq $0, (%rsp)
		.section .note.GNU-stack
	END
	echo 'long f_vector(long), f_locks(long); int main(void) { f_vector(4); f_locks(0); }' >main.c
	cc -o main main.c code.s
	record --func 'f_*' --sig '(long):long' -- ./main
	equal "$(query a.dat 'SELECT function, args, result, caller FROM call')" f_vector,4,5,main
	contains "$(xargs <summary.txt)" 'f_clobbers and others are missing'
	fails 125 'not safe' ours run -o b.dat --func f_locks -- ./main
}

@test "the versions of a symbol are told apart, stripped or not" {
	echo 'int old(void) { return 1; } int new(void) { return 2; }
		__asm__(".symver old, work@V1; .symver new, work@@V2");' >work.c
	echo 'V1 { global: work; local: *; }; V2 { global: work; } V1;' >versions
	echo 'int work(void), old(void); __asm__(".symver old, work@V1");
		int main(void) { old(); work(); work(); }' >main.c
	for flags in -g -s; do
		cc $flags -shared -fPIC -Wl,--version-script=versions -o libwork.so work.c
		cc -o main main.c "$PWD/libwork.so"
		record --func libwork.so:work --sig :int -- ./main
		equal "$(results)" 'work,2,2 work@V1,1,1'
		record --func libwork.so:work@V1 --sig :int -- ./main
		equal "$(results)" work@V1,1,1
		record --func libwork.so:work@@V2 --sig :int -- ./main
		equal "$(results)" work,2,2
	done
}
