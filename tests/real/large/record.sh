#!/bin/bash
# Runs in the guest, and leaves a recording of each command of cases.bash in /out.
set -euo pipefail

record() {
	percept run -o "/out/$1.1.dat" -- sh -c "$2" >/dev/null 2>/tmp/errors </dev/null || { cat /tmp/errors >&2 && false; }
}

sick() {
	record "$1.sick" "$5"
	record "$1.cured" "$6"
}

healthy() {
	record "$1" "$2"
}

rules() {
	# shellcheck disable=SC2016 # these are ninja's variables
	printf 'rule %s\n  command = %s $ms $out\n' cc cc ld ld
}

# links DEPTH: of their pool.
links() {
	printf 'pool link\n  depth = %d\n' "$1"
	rules
	for i in {1..12}; do printf 'build test%d: ld\n  pool = link\n  ms = %d\n' "$i" $((1400 + 10 * i)); done
}

# libraries [ORDER]: with ||, the objects of each wait for the library before.
libraries() {
	local before=''
	rules
	for library in {1..4}; do
		for i in {1..4}; do printf 'build %d-%d.o: cc %s\n  ms = %d\n' "$library" "$i" "$before" $((1400 + 20 * i)); done
		printf 'build lib%d: phony %s\n' "$library" "$(seq -s ' ' -f "$library-%g.o" 4)"
		before=${1:+$1 lib$library}
	done
}

mkdir -p /tmp/build/bin
cd /tmp/build
for tool in cc ld pack; do cp /percept/build/tests/workloads/stand_in "bin/$tool"; done
PATH=$PWD/bin:$PATH
cat >part.mk <<'END'
COUNT := 8
MS := 1500
.PHONY: all
all: $(addsuffix .o,$(shell seq $(COUNT)))
%.o: ; cc $(MS) -c $*.c
END
cat >tree.mk <<'END'
all: a b c d
a b c d: ; $(MAKE) -f part.mk
loop: ; for part in a b c d; do $(MAKE) -f part.mk; done
END
cat >batches.sh <<'END'
for i in {1..16}; do
	cc $((1400 + i % 4 * 50)) "$i.c" &
	((i % $1)) || wait
done
END
links 2 >pool.ninja
links 16 >free.ninja
libraries '||' >chain.ninja
libraries >wide.ninja
# shellcheck source=tests/real/large/cases.bash
source "$(dirname "$0")/cases.bash"
