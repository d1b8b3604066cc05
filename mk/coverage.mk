# The lines that the unit and command-line tests run: a table by folder, and an HTML report.
COVERAGE := $(BUILD)/coverage
# The counters are atomic because the analyzer has threads. The flags go where a sanitizer's do, so
# the workloads are built without them.
COVERED = BUILD=$(COVERAGE) CFLAGS='-O0 -g' SANITIZERS='--coverage -fprofile-update=atomic'
GCOV ?= gcov
# What the compiler noted of sources that have since been moved or deleted.
STALE_NOTES = $(foreach notes,$(call find_files,$(COVERAGE),-name '*.gcno'), \
	$(if $(wildcard $(notes:$(COVERAGE)/%.gcno=%.c)),,$(notes)))

.PHONY: coverage coverage-report
coverage:
	@$(DEPS_TOOL) install build test coverage
	@$(MAKE) $(PARALLEL) $(COVERED) test-all-programs
	@find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) $(COVERED) test-unit
	@$(MAKE) $(COVERED) test-cli
	@$(MAKE) coverage-report

# Reports the counts as they stand, which is useful after a run of only some tests.
coverage-report:
	@rm -rf $(COVERAGE)/report $(STALE_NOTES) && mkdir -p $(COVERAGE)/report
	@gcovr --root . --filter analyzer/ --filter common/ --gcov-executable '$(GCOV)' \
		--csv $(COVERAGE)/report/files.csv --html-details $(COVERAGE)/report/index.html \
		$(COVERAGE)
	@tools/coverage-table.sh <$(COVERAGE)/report/files.csv
	@echo "Each file's lines are in $(COVERAGE)/report/index.html"
