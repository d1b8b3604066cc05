# How often `why` is right, on a corpus of simulated programs whose causes are known (tests/score/).
#   make score SEEDS=20 FIRST_SEED=1000      other seeds
#   make score KINDS='convoy* build_j4'      only some kinds
#   make score KINDS=convoy SEEDS=1 FIRST_SEED=7 CASES=/tmp/cases
#                                            also writes the scripts and recordings there
#   make score PERCEPT=/usr/bin/percept      another build
SCORE := $(BUILD)/tests/score/score
SCORE_SOURCES := $(call find_files,tests/score,-name '*.c' ! -name main.c)

.PHONY: score test-score
score: $(SCORE) $(if $(PERCEPT),,$(BUILD)/percept)
	@$(if $(CASES),mkdir -p $(CASES) &&) set -f && $(SCORE) -n $(or $(SEEDS),5) \
		-f $(or $(FIRST_SEED),1) $(if $(CASES),-w $(CASES)) $(or $(PERCEPT),$(BUILD)/percept) $(KINDS)

test-score: $(SCORE) $(BUILD)/percept
	$(SCORE) -n 2 $(BUILD)/percept

# The corpus goes into the tests' archive, so that unit tests can reach the judge.
$(BUILD)/tests/libsupport.a: $(SCORE_SOURCES:%.c=$(BUILD)/%.o)

$(SCORE): $(BUILD)/tests/score/main.o $(BUILD)/tests/libsupport.a $(ARCHIVE)
	$(LINK)
