#!/usr/bin/env bats
# Tracing a function never harms its program, and a duration is right or unknown.
load ../common
load kernel

PROGRAMS=$ROOT/tests/kernel/programs

need() {
	command -v "$1" >/dev/null || skip_unless_ci "there is no $1"
}

build_throws() {
	need g++
	g++ -O2 -pthread -o throws "$PROGRAMS/throws.cc" "$@"
}

# ends FUNCTION: each call as (ARGUMENTS)RESULT, with "?" for the result if it has no duration.
ends() {
	query a.dat "SELECT '(' || args || ')' || iif(dur IS NULL, '?', result) FROM call WHERE function = '$1' ORDER BY id" | xargs
}

# bats test_tags=arm64
@test "an exception passes through a traced function, whose call has no duration" {
	build_throws
	record --func odd_only --sig '(long):long' -- ./throws alternate
	equal "$(ends odd_only)" '(0)? (1)10 (2)? (3)30 (4)? (5)50'
}

@test "every return is seen, in a switch and after a handler in a cold part" {
	for flags in -pie -no-pie -fcf-protection; do
		[[ $flags != -fcf-protection || $(uname -m) = x86_64 ]] || continue
		build_throws "$flags"
		record --sig '(long):long' --func several --func catches -- ./throws each >printed
		equal "$(ends several)" "$(awk '{ print "(" NR - 1 ")" $1 }' printed | xargs)"
		equal "$(ends catches)" '(0)0 (1)11 (2)-2 (3)31 (4)-4 (5)51'
	done
}

@test "a stripped program with its own copy of the C++ library survives an exception" {
	need g++
	echo 'extern "C" __attribute__((noipa)) int work(int n) { if (n) throw n; return 0; }
		int main() { try { return work(0) + work(1) + 1; } catch (int) { return 0; } }' >bare.cc
	g++ -O2 -s -static-libstdc++ -static-libgcc -Wl,--export-dynamic-symbol=work -o bare bare.cc
	record --func work -- ./bare
	equal "$(query a.dat 'SELECT count(*), count(dur) FROM call')" 2,1
}

# bats test_tags=arm64
@test "a tail call is followed, and a call that was left does not take another's return" {
	build_throws
	objdump -d --disassemble=forwards throws | grep -qE '(jmp|b)\s.*<odd_only>'
	record --func forwards --sig '(long):long' -- ./throws forward
	equal "$(ends forwards)" '(1)10 (2)? (-1)? (7)70'
	for order in 'forwards odd_only' 'odd_only forwards'; do
		record --sig '(long):long' --func "${order% *}" --func "${order#* }" -- ./throws forward
		equal "$(ends forwards)" '(1)10 (2)? (-1)? (7)70'
		equal "$(ends odd_only)" '(1)10 (2)? (3)30 (5)50 (7)70'
		equal "$(query a.dat "SELECT depth FROM call WHERE function = 'odd_only' ORDER BY id" | xargs)" '1 1 0 0 1'
		holds a.dat 'count(*) = 2 FROM call c JOIN call p ON p.id = c.parent_id WHERE c.ts + c.dur <= p.ts + p.dur'
	done
}

@test "a call that was left does not take the return of one that --where dropped" {
	build_throws
	record --func odd_only --sig '(long):long' --where 'arg1 == 2 || arg1 == 5' -- ./throws alternate
	equal "$(ends odd_only)" '(2)? (5)50'
	record --func leap --sig '(ptr,int)' --where 'arg1 != 0' -- callee jump
	equal "$(query a.dat 'SELECT count(*), count(dur) FROM call')" 2,0
}

@test "a call that was left does not hide a later, deeper one from the statistics" {
	build_throws
	record --func odd_only -- ./throws deeper
	equal "$(report '.functions[] | [.count, .unfinished]' calls a.dat)" '[2,1]'
}

@test "a tail call to another file has no duration, and a warning says so" {
	build_throws
	record --func naps --sig '(long):int' -- ./throws nap
	equal "$(ends naps)" '(1000)?'
	contains "$(cat summary.txt)" sibling
	build_throws -fno-optimize-sibling-calls
	record --func naps --sig '(long):int' -- ./throws nap
	holds a.dat 'dur >= 1e6 FROM call'
	lacks "$(cat summary.txt)" sibling
}

@test "a loop that begins at the first instruction is one call" {
	need g++
	echo 'extern "C" __attribute__((noipa)) long spin(volatile long *left) { while (--*left) {} return 9; }
		int main() { long left = 5; try { spin(&left); throw 0; } catch (int) {} }' >spin.cc
	g++ -O2 -fcf-protection=none -o spin spin.cc
	objdump -d --disassemble=spin spin | grep -qE '\s[0-9a-f]+ <spin>$'
	for condition in 'result == 9' ''; do
		record --func spin --sig '(ptr):long' --where "$condition" -- ./spin
		equal "$(query a.dat 'SELECT count(*), count(dur), sum(result) FROM call')" 1,1,9
	done
}

@test "a thread that exits inside a traced function runs its destructors" {
	build_throws
	record --func quits -- ./throws quit >printed
	equal "$(cat printed)" 'cleaned up'
	equal "$(query a.dat 'SELECT count(*), count(dur) FROM call')" 1,0
}

@test "an exception passes through a C library, stripped, and through a C program's callback" {
	need g++
	echo 'int visit(int (*f)(int), int n) { return f(n) + 1; }' >visit.c
	echo 'extern "C" int visit(int (*)(int), int); extern "C" int fail(int n) { if (n) throw n; return 4; }
		extern "C" int guard(int (*f)(int), int n) { try { return visit(f, n); } catch (int) { return 0; } }' >guard.cc
	echo 'int fail(int), guard(int (*)(int), int); int back(int n) { return fail(n) + 1; }
		int main(void) { return guard(back, 1) + guard(back, 0) - 6; }' >main.c
	cc -O2 -s -shared -fPIC -o libvisit.so visit.c
	g++ -shared -fPIC -o libguard.so guard.cc "$PWD/libvisit.so"
	cc -o main main.c "$PWD/libguard.so"
	record --func libvisit.so:visit --sig ':int' --func back --sig ':int' -- ./main
	equal "$(query a.dat 'SELECT function, result FROM call ORDER BY id' | xargs)" 'visit, back, visit,6 back,5'
}

# bats test_tags=arm64
@test "coroutines that switch inside a traced function go on" {
	echo '#include <ucontext.h>
		static ucontext_t contexts[2];
		static char stack[1 << 16];
		void yield(int from) { swapcontext(&contexts[from], &contexts[!from]); }
		static void other(void) { for (;;) yield(1); }
		int main(void) {
			getcontext(&contexts[1]);
			contexts[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
			makecontext(&contexts[1], other, 0);
			for (int i = 0; i < 3; i++) yield(0);
		}' >turns.c
	cc -o turns turns.c
	record --func yield --sig '(int)' -- ./turns
	equal "$(query a.dat "SELECT args, count(*) FROM call GROUP BY 1" | xargs)" '0,3 1,3'
}

@test "a return probe times the outer 64 calls of a recursion, and return instructions all" {
	build_throws
	record --func descends --sig '(long):long' -- ./throws deep
	holds a.dat 'count(*) = 100 FROM call WHERE result = arg(args, 1) + 1 AND depth = 99 - arg(args, 1)'
	[[ ! $(uname -rm) =~ ^6\.1[123]\..*x86_64 ]] || return 0
	echo 'long descends(long n) { return n ? descends(n - 1) + 1 : 1; } int main(void) { descends(99); }' >plain.c
	cc -o plain plain.c
	record --func descends --sig '(long):long' -- ./plain
	equal "$(query a.dat 'SELECT count(*), count(dur), sum(result = arg(args, 1) + 1 AND depth < 64) FROM call')" 100,64,64
}

@test "Go's calls pair by goroutine, across threads, moved stacks, panics and processes" {
	need go
	GOCACHE=$PWD/cache GOFLAGS='' go build -o app "$PROGRAMS/goroutines.go"
	record --func app:main.handle --sig '(long,long):long' --func app:main.grow -- sh -c './app & ./app; wait' >printed
	equal "$(xargs <printed)" 'done done'
	equal "$(query a.dat 'SELECT function, count(*), count(dur) FROM call GROUP BY 1' | xargs)" 'main.grow,400,400 main.handle,80,72'
	holds a.dat "count(*) = 72 FROM call WHERE result = 2 * arg(args, 1) AND dur >= 1e6 * arg(args, 2) AND depth = 0"
	percept export --format jsonl a.dat -o a.jsonl
	equal "$(query a.jsonl 'SELECT ts, dur, depth FROM call ORDER BY id')" "$(query a.dat 'SELECT ts, dur, depth FROM call ORDER BY id')"
	fails 125 'ptr,long' ours run -o b.dat --func main.handle --sig '(str)' -- ./app
	strip app
	fails 125 ldflags ours run -o b.dat --func main.handle -- ./app
}
