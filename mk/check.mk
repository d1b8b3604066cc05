# The tests as a whole, and again in other builds, each of which has a folder of its own.
SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 -fno-omit-frame-pointer' \
	SANITIZERS='-fsanitize=address,undefined -fno-sanitize-recover=all'

.PHONY: test test-all test-all-programs test-clang sanitize test-threads test-prometheus
test-all-programs: test-programs $(BUILD)/tests/unit/unit

# One suite at a time: those on the live kernel must not compete with a compiler.
test: deps
	@$(MAKE) $(PARALLEL) test-all-programs
	@$(MAKE) test-unit
	@$(MAKE) test-cli
	@$(MAKE) test-project
	@$(MAKE) test-vacuity
	@$(MAKE) test-kernel

# CI's stages with every guest, and then what is too slow for CI. A failure does not stop the rest.
test-all:
	@status=0; KERNELS='$(KERNELS)' bash .ci/run || status=1; \
		for target in test-distros test-static test-lockdown test-arm64; do \
			CI=1 $(MAKE) $$target || { status=1; echo "=== $$target FAILED"; }; \
		done; exit $$status

# A status of its own keeps a sanitizer's report from passing for a failure that a test expects.
sanitize: export ASAN_OPTIONS = exitcode=99
sanitize: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
sanitize: export PERCEPT_SANITIZED = 1
sanitize:
	@$(MAKE) $(PARALLEL) $(SANITIZED) test-all-programs
	@$(MAKE) $(PARALLEL) --keep-going $(SANITIZED) test-unit test-cli

# Without setarch, the sanitizer of older compilers cannot map its memory on newer kernels.
test-threads: export TSAN_OPTIONS = exitcode=99:halt_on_error=1
test-threads: THREADED = BUILD=$(BUILD)/threads CFLAGS='-O1 -g1' SANITIZERS=-fsanitize=thread
test-threads:
	@$(MAKE) $(PARALLEL) $(THREADED) test-programs
	@setarch -R $(MAKE) $(THREADED) test-cli-threads

# Workloads are what percept measures: a sanitizer would add threads and time of its own.
$(BUILD)/tests/workloads/%: override SANITIZERS =

test-clang:
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/clang CC=clang CFLAGS=-O1 test-all-programs
	@$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS=-O1 test-unit

test-prometheus:
	@$(DEPS_TOOL) install build test prometheus
	@$(MAKE) $(PARALLEL) test-programs
	$(BATS) tests/prometheus
