#!/usr/bin/env bats
# Unfinished recordings that are cut or damaged.
load ../common

UNFINISHED=$ROOT/tests/fixtures/unfinished-1.part
# This byte is in the pages that CPU 1 filled in the first of three half seconds.
IN_PAGES_OF_CPU_1=18000

# flip_bit FILE OFFSET
flip_bit() {
	local byte
	byte=$(od -An -tu1 -j "$2" -N1 "$1")
	printf '%b' "\\0$(printf %o $((byte ^ 4)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "recover finishes a part that is only cut short, and removes it" {
	head -c -5 "$UNFINISHED" >a.dat.part
	touch a.dat.part.new
	said=$(percept recover a.dat 2>&1)
	contains "$said" 'its collector died'
	lacks "$said" damaged
	equal "$(echo a.dat*)" a.dat
}

@test "recover skips a damaged piece as a gap, says so, and keeps the original" {
	cp "$UNFINISHED" whole.part
	cp "$UNFINISHED" a.dat.part
	flip_bit a.dat.part "$IN_PAGES_OF_CPU_1"
	cp a.dat.part damaged.part
	said=$(percept recover a.dat 2>&1)
	contains "$said" 'damaged in 1 place'
	contains "$said" 'The original is kept as a.dat.part'
	cmp a.dat.part damaged.part
	for file in a.dat damaged.part; do
		equal "$(query $file 'SELECT end_ts FROM recording')" "$(query whole.part 'SELECT end_ts FROM recording')"
		holds $file "count(*) > 0 FROM gap WHERE cause = 'lost_events'"
		holds $file "count(*) = 1 FROM warning WHERE text LIKE '%damaged in 1 place%'"
		lacks "$(query $file 'SELECT text FROM warning')" --buffer-size
	done
	equal "$(query a.dat 'SELECT * FROM gap')" "$(query damaged.part 'SELECT * FROM gap')"
	percept recover whole.part -o whole.dat
	equal "$(trace-cmd report -i a.dat --cpu 0)" "$(output_of trace-cmd report -i whole.dat --cpu 0)"
	equal "$(trace-cmd report -i a.dat --cpu 1 | tail)" "$(output_of trace-cmd report -i whole.dat --cpu 1 | tail)"
}
