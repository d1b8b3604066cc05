# Benchmarks: every tests/bench/NAME.sh, or those in BENCH. SMALL=1 only checks that they work.
.PHONY: bench
bench:
	@$(DEPS_TOOL) install build bench
	@$(MAKE) $(PARALLEL) test-programs
	@BUILD=$(abspath $(BUILD)) RUNS=$(RUNS) SMALL=$(SMALL) tests/bench/lib/run.sh $(BENCH)
