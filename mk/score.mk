# How often percept is right: on simulated programs whose causes are known (tests/score/), and on
# real programs and servers that are run sick and cured (tests/real/). `make score` does all, and
# checks a few answers in guests with 8 and 16 CPUs.
#   make score-simulated SEEDS=20 FIRST_SEED=1000     other seeds
#   make score-simulated KINDS='convoy* build_j4'     only some kinds
#   make score-real KINDS='make-* xz-T1' ROUNDS=3     only some programs, fewer times each
#   make score-real CASES=/var/tmp/cases              keeps the recordings there, and uses them again
#   make score-peers                                  beside Coz and perf
#   make score PERCEPT=/usr/bin/percept               another build
SCORE := $(BUILD)/tests/score/score
SCORE_SOURCES := $(call find_files,tests/score,-name '*.c' ! -name main.c)

.PHONY: score score-simulated score-real score-services score-peers score-guest test-score
score:
	@$(MAKE) score-simulated
	@$(MAKE) score-real
	@$(MAKE) score-services
	@$(MAKE) score-peers
	@$(MAKE) score-guest

score-guest:
	@$(DEPS_TOOL) install build test guest score
	@$(MAKE) $(PARALLEL) test-programs
	@BUILD=$(BUILD) tests/guest/boot.sh -c 8 -p pigz -p xz -p xargs -p flock -- /percept/tests/real/shapes.sh
	@BUILD=$(BUILD) tests/real/large/run.sh

score-real: $(if $(PERCEPT),,$(BUILD)/percept)
	@$(DEPS_TOOL) install build score
	@set -f && PERCEPT=$(abspath $(or $(PERCEPT),$(BUILD)/percept)) tests/real/run.sh $(KINDS)

score-services: $(if $(PERCEPT),,$(BUILD)/percept)
	@$(DEPS_TOOL) install build score servers
	@set -f && PERCEPT=$(abspath $(or $(PERCEPT),$(BUILD)/percept)) tests/real/services.sh $(KINDS)

score-peers: $(if $(PERCEPT),,$(BUILD)/percept)
	@$(DEPS_TOOL) install build score
	@PERCEPT=$(abspath $(or $(PERCEPT),$(BUILD)/percept)) tests/real/peers.sh

score-simulated: $(SCORE) $(if $(PERCEPT),,$(BUILD)/percept)
	@$(if $(CASES),mkdir -p $(CASES) &&) set -f && $(SCORE) -n $(or $(SEEDS),5) \
		-f $(or $(FIRST_SEED),1) $(if $(CASES),-w $(CASES)) $(or $(PERCEPT),$(BUILD)/percept) $(KINDS)

test-score: $(SCORE) $(BUILD)/percept
	$(SCORE) -n 2 $(BUILD)/percept

# The corpus goes into the tests' archive, so that unit tests can reach the judge.
$(BUILD)/tests/libsupport.a: $(SCORE_SOURCES:%.c=$(BUILD)/%.o)

$(SCORE): $(BUILD)/tests/score/main.o $(BUILD)/tests/libsupport.a $(ARCHIVE)
	$(LINK)
