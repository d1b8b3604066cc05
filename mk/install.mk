# Installing, the Debian package, and the generated documents.
PREFIX ?= /usr/local
ZSH_FOLDER ?= $(PREFIX)/share/zsh/site-functions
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

uninstall:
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
