#!/usr/bin/env bats
# The Debian package, which `make test-package` has built.
load ../common

@test "lintian passes it" {
	lintian --allow-root --fail-on error,warning "$BUILD"/deb/percept_*.deb
}

@test "it depends on the Capstone that it loads" {
	contains "$(dpkg --field "$BUILD"/deb/percept_*.deb Depends)" "$(dpkg --search "$(realpath "$(pkg-config --variable=libdir capstone)/libcapstone.so")" | cut -d : -f 1)"
}

@test "what it installs records and reports, away from the sources" {
	need_tracing
	dpkg --extract "$BUILD"/deb/percept_*.deb root
	root/usr/bin/percept run --session "$(session)" --html a.html -- sleep 0.1 3>&-
	contains "$(root/usr/bin/percept why)" SLEEP_POLLING
	contains "$(MANWIDTH=80 man -l root/usr/share/man/man1/percept.1.gz)" 'percept whatif'
	ls a.html root/usr/share/{bash-completion/completions/percept,zsh/vendor-completions/_percept,fish/vendor_completions.d/percept.fish}
}

@test "a program builds with its library through pkg-config, shared or static, and records itself" {
	need_tracing
	dpkg --extract "$BUILD"/deb/percept_*.deb root
	libdir=$PWD/root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	read -ra flags <<<"$(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_LIBDIR=$libdir/pkgconfig pkg-config --static --cflags --libs percept)"
	for link in -pie -static; do
		cc "$link" "$BATS_TEST_DIRNAME/../kernel/programs/library.c" "${flags[@]}" -o program 2>cc.err
		LD_LIBRARY_PATH=$libdir PATH=$PWD/root/usr/bin ./program part "a$link.dat" 3>&-
		holds "a$link.dat" "count(*) = 1 FROM call WHERE function = 'nap'"
	done
	equal "$(objdump -p "$libdir/libpercept.so" | awk '$1 == "NEEDED" { print $2 }')" libc.so.6
	contains "$(MANWIDTH=80 man -l root/usr/share/man/man3/percept_mark.3.gz)" 'percept_span_begin'
	grep -q '^ExecStart=/usr/bin/percept start' "$(find root -name percept.service)"
}
