# Formatting and static checks. A stamp for each file keeps a second run to what has changed;
# FILES=... checks only those files or folders. Other makefiles add their targets to LINT_MORE.
LINT := $(BUILD)/lint
LINT_ROOTS := $(or $(FILES),common collector analyzer cli client tests tools demo packaging .ci)
LINT_FOUND = $(patsubst ./%,%,$(call find_files,$(LINT_ROOTS),$(1)))
LINT_C := $(call LINT_FOUND,-name '*.[ch]')
LINT_SHELL := $(call LINT_FOUND,-name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -path .ci/run)
# At its default depth, the path analyzer spends most of its time on the same few long functions.
TIDY_FLAGS = $(ALL_CPPFLAGS) -Iclient -std=gnu11 -Xclang -analyzer-config -Xclang max-nodes=20000
STAMP = mkdir -p $(@D) && touch $@

.PHONY: lint lint-c lint-shell lint-layers
lint:
	@$(DEPS_TOOL) check build test lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-c lint-shell $(if $(FILES),,lint-layers $(LINT_MORE))

lint-c: $(LINT_C:%=$(LINT)/%.style) $(patsubst %,$(LINT)/%.tidy,$(filter %.c,$(LINT_C)))
lint-shell: $(LINT_SHELL:%=$(LINT)/%.shell)

lint-layers: $(SOURCES:%.c=$(BUILD)/%.o)
	@tools/check-layers.sh symbols $(BUILD) $^

$(LINT)/%.style: % .clang-format tools/check-layers.sh tools/layers.txt
	@clang-format --dry-run --Werror $< && tools/check-layers.sh includes $< && $(STAMP)

$(LINT)/%.tidy: % .clang-tidy
	$(call QUIET,TIDY) mkdir -p $(@D) && $(CC) $(ALL_CPPFLAGS) -Iclient -MM -MP -MT $@ -MF $@.d $< && \
		clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics && $(STAMP)

$(LINT)/%.shell: % .shellcheckrc
	@shellcheck $< && $(STAMP)
