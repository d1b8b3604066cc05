# Installing, the Debian package, and the generated documents.
LIBDIR ?= $(PREFIX)/lib
ZSH_FOLDER ?= $(PREFIX)/share/zsh/site-functions
CALLS := start stop mark span_begin span_end
# $(call FILL_IN,TEMPLATE,PATH): installs the template there.
FILL_IN = sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' $(1) | \
	install -D -m 644 /dev/stdin $(DESTDIR)$(2)
SHARE := $(BUILD)/share
SHARED_FILES := $(addprefix $(SHARE)/,percept.1 percept.bash percept.zsh percept.fish)

$(SHARE)/percept.1: $(BUILD)/percept
	$(call QUIET,MAN) mkdir -p $(@D) && $< manual >$@

$(SHARE)/percept.%sh: $(BUILD)/percept
	$(call QUIET,SHELL) mkdir -p $(@D) && $< completion $*sh >$@

.PHONY: install uninstall deb test-package docs
all: $(SHARED_FILES)

install: all
	install -D -m 755 $(BUILD)/percept $(DESTDIR)$(PREFIX)/bin/percept
	install -D -m 644 $(SHARE)/percept.1 $(DESTDIR)$(PREFIX)/share/man/man1/percept.1
	install -D -m 644 $(SHARE)/percept.bash $(DESTDIR)$(PREFIX)/share/bash-completion/completions/percept
	install -D -m 644 $(SHARE)/percept.zsh $(DESTDIR)$(ZSH_FOLDER)/_percept
	install -D -m 644 $(SHARE)/percept.fish $(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d/percept.fish
	$(call FILL_IN,packaging/percept.service.in,$(PREFIX)/lib/systemd/system/percept.service)
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(LIB)/$(SONAME) $(LIB)/libpercept.a
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libpercept.so
	$(call FILL_IN,client/percept.pc.in,$(LIBDIR)/pkgconfig/percept.pc)
	install -D -m 644 client/percept.h $(DESTDIR)$(PREFIX)/include/percept.h
	install -D -m 644 client/percept.3 $(DESTDIR)$(PREFIX)/share/man/man3/percept.3
	for call in $(CALLS); do ln -sf percept.3 $(DESTDIR)$(PREFIX)/share/man/man3/percept_$$call.3; done

uninstall:
	rm -f $(addprefix $(DESTDIR)$(LIBDIR)/,$(SONAME) libpercept.so libpercept.a pkgconfig/percept.pc) \
		$(addprefix $(DESTDIR)$(PREFIX)/,include/percept.h lib/systemd/system/percept.service \
		share/man/man3/percept.3 $(CALLS:%=share/man/man3/percept_%.3))
	rm -f $(DESTDIR)$(ZSH_FOLDER)/_percept $(addprefix $(DESTDIR)$(PREFIX)/,bin/percept share/man/man1/percept.1 \
		share/bash-completion/completions/percept share/fish/vendor_completions.d/percept.fish)

deb:
	@$(DEPS_TOOL) install build deb
	@packaging/build.sh $(BUILD)/deb

test-package:
	@$(MAKE) deb DEB_BUILD_OPTIONS='$(DEB_BUILD_OPTIONS) noautodbgsym'
	$(BATS) tests/package

docs: $(BUILD)/percept
	$< sql --schema | tools/schema-doc.sh >docs/schema.md
