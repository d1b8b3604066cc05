# Unit tests (CUnit), the bats tests, and the programs that they run.
UNIT_SOURCES := $(call find_files,tests/unit,-name '*.c')
SUPPORT_ARCHIVE := $(BUILD)/tests/libsupport.a
TEST_WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
BATS = BUILD=$(abspath $(BUILD)) bats --print-output-on-failure

.PHONY: test-programs test-unit test-cli test-kernel test-project test-vacuity
test-programs: $(BUILD)/percept $(TEST_WORKLOADS) $(TEST_TOOLS)

test-unit: $(BUILD)/tests/unit/unit
	$< $(SUITES)

test-kernel test-project: test-%: test-programs
	$(BATS) tests/$*

# These share nothing and measure no time, so their files run side by side.
CLI_RUNS := $(patsubst tests/cli/%.bats,test-cli-%,$(wildcard tests/cli/*.bats))
.PHONY: $(CLI_RUNS)
test-cli: test-programs
	@$(MAKE) $(PARALLEL) --keep-going --output-sync $(CLI_RUNS)

$(CLI_RUNS): test-cli-%:
	$(BATS) tests/cli/$*.bats

# No test may pass with a broken percept. VACUITY=tests/kernel checks those tests too.
VACUITY ?= tests/cli
test-vacuity: test-programs
	BUILD=$(abspath $(BUILD)) tests/vacuity.sh $(VACUITY)

$(SUPPORT_ARCHIVE): $(patsubst %.c,$(BUILD)/%.o,$(call find_files,tests/support,-name '*.c'))
	$(call QUIET,AR) mkdir -p $(@D) && rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit/unit: $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(SUPPORT_ARCHIVE) $(ARCHIVE)
	$(LINK) -lcunit

$(TEST_TOOLS): %: %.o $(SUPPORT_ARCHIVE) $(ARCHIVE)
	$(LINK)

$(TEST_WORKLOADS): %: %.o
	$(LINK)
