# Other machines than the one that builds: the static program, and other releases of Debian.
STATIC := $(BUILD)/static/percept
# libedit's and libbsd's pkg-config files leave out libmd.
STATIC_LIBS = $(shell $(PKG_CONFIG) --static --libs $(LIBRARIES)) -lmd -liberty -lm $(LDLIBS)

.PHONY: static test-static test-distros
static:
	@$(DEPS_TOOL) install build static
	@$(MAKE) $(PARALLEL) $(STATIC)
	@echo "Copy $(STATIC) to the server."

$(STATIC): $(BUILD)/cli/main.o $(BUILD)/packaging/static.o $(BUILD)/packaging/static_capstone.o $(ARCHIVE)
	$(call QUIET,LINK) mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(LDFLAGS) -static-pie \
		-Wl,--strip-debug,--gc-sections,--wrap=dlopen $^ $(STATIC_LIBS) -o $@

test-static: static
	@$(DEPS_TOOL) install test guest
	@$(MAKE) $(PARALLEL) test-programs
	BUILD=$(BUILD) tests/guest/boot.sh -c 2 -a $(STATIC) -- \
		bats --print-output-on-failure /percept/tests/static

DISTROS ?= bullseye trixie
DISTRO_RUNS := $(DISTROS:%=test-distro-%)

test-distros:
	@$(DEPS_TOOL) install test distros
	@$(MAKE) -j1 --keep-going $(DISTRO_RUNS)

.PHONY: $(DISTRO_RUNS)
$(DISTRO_RUNS): test-distro-%:
	BUILD=$(BUILD) tests/distros/tree.sh $* tests/distros/check.sh
