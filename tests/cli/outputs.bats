#!/usr/bin/env bats
# No output replaces an input or another output, and none is left half written.
load ../common

setup() {
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
	story a.dat 'make: spawn cc; spawn cc; join' 'cc: work 10ms; sleep 1ms; work 3ms'
	story b.dat 'other: work 1ms'
}

# refused TEXT COMMAND...: it is a misuse, and no file here changes.
refused() {
	local before
	before=$(find . -type f -exec cksum {} + | sort)
	fails 2 "$@" && equal "$(find . -type f -exec cksum {} + | sort)" "$before"
}

# on_terminal ARGUMENTS: what percept prints there.
on_terminal() {
	output_of python3 -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)' sh -c "percept $1" </dev/null
}

@test "an input is not replaced, by any spelling or link" {
	ln -s b.dat soft
	ln b.dat hard
	ln -s . here
	for output in b.dat ./b.dat "$PWD/b.dat" ../work/b.dat here/b.dat soft hard; do
		for input in b.dat soft; do
			refused 'is the input' percept html "$input" -o "$output"
			refused 'is the input' percept html a.dat --baseline "$input" -o "$output"
			refused 'is the input' percept export "$input" --format chrome -o "$output"
		done
	done
	mv b.dat percept.html
	refused 'is the input' percept html a.dat --baseline percept.html
}

@test "nor is it through stdin or stdout" {
	cp a.dat ../copy
	refused 'is the input' percept export - --format jsonl -o a.dat <./a.dat
	refused 'is the input' percept html /dev/stdin -o a.dat <./a.dat
	for command in 'export a.dat --format jsonl' 'html a.dat -o /dev/stdout' 'threads a.dat' 'diff a.dat b.dat'; do
		refused 'is the input' sh -c "percept $command >>a.dat"
	done
	cmp a.dat ../copy
}

@test "an unfinished recording is neither replaced nor hidden" {
	cp "$(find "$ROOT/tests/fixtures" -name '*.part' | sort | head -1)" c.dat.part
	for output in c.dat.part c.dat; do
		refused 'is the input' percept html c.dat -o "$output"
		refused 'is the input' percept export c.dat --format folded -o "$output"
	done
	refused 'is the input' percept load c.dat -o c.dat
	refused 'is the input' percept recover c.dat -o ./c.dat.part
	mv c.dat.part a.dat.old
	refused 'is the input' percept recover a.dat.old -o a.dat
}

@test "a folder's files do not replace an input in it" {
	mkdir out
	mv a.dat out/thread.csv
	refused 'is the input' percept export --no-cache out/thread.csv --format csv -o out
}

@test "a recording and its page cannot share a name" {
	ln -s . here
	for page in c.dat ./c.dat here/c.dat c.dat.part c.dat.old; do
		refused 'two outputs' percept run -o c.dat --html "$page" -- touch ran
	done
	refused 'two outputs' percept start a.dat --html "$PWD/a.dat" -- touch ran
	refused 'two outputs' percept run --html percept.dat -- touch ran
	refused 'two outputs' percept run -o - --html /dev/stdout -- touch ran
}

@test "a recording does not replace the program that it runs or traces" {
	cp "$(command -v callee)" app
	refused 'is the input' percept run -o app -- ./app
	refused 'is the input' percept run --html app -- ./app
	refused 'is the input' percept start app --func ./app:main
}

@test "a full disk leaves no part of a new folder, and all of an earlier one" {
	flood 4 50 5000 >big.dat
	percept load big.dat -o big.db --full
	for format in csv clickhouse; do
		fails 1 'Make room' with_room 64 percept export big.db --format $format -o $format
		[ ! -e $format ]
		percept export a.dat --format $format -o $format
		before=$(cksum $format/*)
		fails 1 'Make room' with_room 64 percept export big.db --format $format -o $format
		equal "$(cksum $format/*)" "$before"
	done
}

@test "where a file cannot be without a name, an output is still whole or absent" {
	[ -z "${PERCEPT_SANITIZED:-}" ] || skip "the sanitizers need /proc"
	unshare --map-root-user --mount true || skip_unless_ci "this user cannot make a mount namespace"
	flood 4 50 5000 >big.dat
	without_proc() {
		unshare --map-root-user --mount sh -c 'mount -t tmpfs none /proc && exec "$@"' - "$@"
	}
	contains "$(output_of without_proc percept threads a.dat)" make
	run -153 without_proc prlimit --fsize=65536 --core=0 percept load big.dat
	equal "$(files_here)" 'a.dat a.dat.db b.dat big.dat'
}

@test "no format prints a name's escape codes on a terminal" {
	sed -i 's/"cc"/"c\\u001b]0;\\u009bc"/g' a.dat
	contains "$(output_of percept threads a.dat --format csv)" $'c\e]0'
	for command in 'threads --format csv' 'processes --format csv' 'threads --format json' threads \
		'sql --format csv a.dat "SELECT name FROM thread" #' 'export --format '{jsonl,chrome,otlp,folded}; do
		shown=$(on_terminal "$command a.dat")
		contains "$shown" ']0'
		lacks "$shown" $'\e]0'
		lacks "$shown" $'\xc2\x9b'
	done
}
