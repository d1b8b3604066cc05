# libFuzzer targets, one for each tests/fuzz/NAME_fuzz.c, under ASan and UBSan.
#   make test-fuzz                        a short pass from a fixed seed
#   make fuzz FUZZ=text FUZZ_SECONDS=300  a search, which goes on from the last one
FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_BUILD = BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -gline-tables-only' \
	SANITIZERS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
FUZZERS := $(FUZZ:%=$(BUILD)/tests/fuzz/%_fuzz)
FUZZ_RUN = BUILD=$(abspath $(BUILD)) tests/fuzz/run.sh
SHORT_RUNS := $(FUZZ:%=test-fuzz-%)

.PHONY: test-fuzz $(SHORT_RUNS) fuzz fuzz-programs fuzzers
test-fuzz: fuzz-programs
	@$(MAKE) $(PARALLEL) --keep-going --output-sync $(SHORT_RUNS)

$(SHORT_RUNS): test-fuzz-%:
	@$(FUZZ_RUN) short $*

fuzz: fuzz-programs
	@$(FUZZ_RUN) $(FUZZ_SECONDS) $(FUZZ)

fuzz-programs:
	@$(MAKE) $(PARALLEL) test-programs
	@$(MAKE) $(PARALLEL) $(FUZZ_BUILD) fuzzers

fuzzers: $(FUZZERS)

$(FUZZERS): %: %.o $(BUILD)/tests/fuzz/harness.o $(BUILD)/tests/fuzz/wrap.o $(BUILD)/tests/libsupport.a $(ARCHIVE)
	$(LINK) -fsanitize=fuzzer
