# Tests in QEMU guests: other kernels, a kernel in lockdown, and arm64.
KERNELS ?= 5.10 6.1 6.12
GUEST_TESTS ?= tests/guest tests/kernel/accuracy.bats
GUEST_RUNS := $(KERNELS:%=test-guest-%)
GUEST_BATS = bats --print-output-on-failure
BOOT = BUILD=$(BUILD) tests/guest/boot.sh

.PHONY: guest-programs test-guest $(GUEST_RUNS) test-lockdown arm64 test-arm64
guest-programs:
	@$(DEPS_TOOL) install build test guest
	@$(MAKE) $(PARALLEL) test-programs

test-guest: guest-programs
	@$(MAKE) -j1 $(GUEST_RUNS)

test-guest-5.10: GUEST_TESTS += tests/guest/old
$(GUEST_RUNS): test-guest-%:
	$(BOOT) -k $* -o $(BUILD)/guest/$* -- $(GUEST_BATS) $(GUEST_TESTS:%=/percept/%)

# Lockdown cannot be undone, so these have guests of their own.
test-lockdown: guest-programs
	$(BOOT) -b lockdown=confidentiality -- $(GUEST_BATS) /percept/tests/guest/lockdown/at_boot.bats
	$(BOOT) -b lockdown=integrity -- $(GUEST_BATS) /percept/tests/guest/lockdown/raised.bats

ARM64_BUILD = $(BUILD)/arm64
ARM64_KERNEL ?= 6.1
ARM64_TESTS ?= tests/guest/arm64 tests/guest/code.bats tests/guest/probes.bats \
	$(patsubst %,tests/kernel/%.bats,accuracy calls returns code)

# Return addresses are signed, as newer distributions have them by default.
arm64:
	@$(DEPS_TOOL) install arm64
	@tree=$$(tests/guest/arm64.sh) && PKG_CONFIG_SYSROOT_DIR=$$tree PKG_CONFIG_PATH= \
		PKG_CONFIG_LIBDIR=$$tree/usr/lib/aarch64-linux-gnu/pkgconfig:$$tree/usr/share/pkgconfig \
		$(MAKE) $(PARALLEL) BUILD=$(ARM64_BUILD) AR=aarch64-linux-gnu-ar \
		CC="aarch64-linux-gnu-gcc --sysroot=$$tree -mbranch-protection=standard" test-programs

# Emulation is slow, so only the tests with the tag arm64 run.
test-arm64: arm64
	tree=$$(tests/guest/arm64.sh) && BUILD=$(ARM64_BUILD) tests/guest/boot.sh -A "$$tree" -k $(ARM64_KERNEL) \
		-t 1800 -o $(ARM64_BUILD)/guest -- $(GUEST_BATS) --filter-tags arm64 $(ARM64_TESTS:%=/percept/%)
