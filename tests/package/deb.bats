#!/usr/bin/env bats
# The Debian package, which `make test-package` has built.
load ../common

@test "lintian passes it" {
	lintian --allow-root --fail-on error,warning "$BUILD"/deb/percept_*.deb
}

@test "what it installs records and reports, away from the sources" {
	need_tracing
	dpkg --extract "$BUILD"/deb/percept_*.deb root
	root/usr/bin/percept run --session "$(session)" --html a.html -- sleep 0.1 3>&-
	contains "$(root/usr/bin/percept why)" SLEEP_POLLING
	contains "$(MANWIDTH=80 man -l root/usr/share/man/man1/percept.1.gz)" 'percept whatif'
	ls a.html root/usr/share/{bash-completion/completions/percept,zsh/vendor-completions/_percept,fish/vendor_completions.d/percept.fish}
}
