#!/usr/bin/env bats
# Installing from the sources.
load ../common

@test "make install puts the program, its library, manuals, completions and unit under DESTDIR and PREFIX" {
	# make knows an object's headers only under the name that it was built by, which is relative.
	make -s -C "$ROOT" BUILD="${BUILD#"$ROOT"/}" install DESTDIR="$PWD/stage" PREFIX=/opt/p
	cmp stage/opt/p/bin/percept "$BUILD/percept"
	[ -x stage/opt/p/bin/percept ]
	equal "$(find stage -type f | wc -l)" 11
	contains "$(cat stage/opt/p/lib/pkgconfig/percept.pc)" 'libdir=/opt/p/lib'
	contains "$(cat stage/opt/p/lib/systemd/system/percept.service)" 'ExecStart=/opt/p/bin/percept start'
	man --warnings -l stage/opt/p/share/man/man1/percept.1 >manual.txt 2>warnings.txt
	man --warnings -l stage/opt/p/share/man/man3/percept_start.3 >>manual.txt 2>>warnings.txt
	contains "$(cat manual.txt)" 'percept whatif'
	contains "$(cat manual.txt)" percept_span_end
	equal "$(cat warnings.txt)" ''
	make -s -C "$ROOT" uninstall DESTDIR="$PWD/stage" PREFIX=/opt/p
	equal "$(find stage ! -type d)" ''
}
