# Unit tests (CUnit), command-line tests and live-kernel tests (bats), and the programs they run.
UNIT_SOURCES := $(call find_files,tests/unit,-name '*.c')
SUPPORT_ARCHIVE := $(BUILD)/tests/libsupport.a
WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
BATS = BUILD=$(abspath $(BUILD)) bats --print-output-on-failure

.PHONY: test-programs test-unit test-cli test-kernel
test-programs: $(BUILD)/percept $(WORKLOADS) $(TEST_TOOLS)

test-unit: $(BUILD)/tests/unit/unit
	$< $(SUITES)

test-cli test-kernel: test-%: test-programs
	$(BATS) tests/$*

$(SUPPORT_ARCHIVE): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
	$(call QUIET,AR) mkdir -p $(@D) && rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit/unit: $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(SUPPORT_ARCHIVE) $(ARCHIVE)
	$(LINK) -lcunit

$(TEST_TOOLS): %: %.o $(SUPPORT_ARCHIVE) $(ARCHIVE)
	$(LINK)

$(WORKLOADS): %: %.o
	$(LINK)
