# System packages. Only `make deps`, and the targets that call it, install any.
DEPS ?= build test
DEPS_TOOL = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' tools/deps.sh

.PHONY: deps
deps:
	@$(DEPS_TOOL) install $(DEPS)
	$(if $(filter all lint browser,$(DEPS)),@$(MAKE) $(NODE_TOOLS))

# Every object waits for this, so that it comes before the compiler's less helpful errors.
$(BUILD)/deps.checked: tools/packages.txt tools/versions.txt
	@$(DEPS_TOOL) check build && $(DEPS_TOOL) versions && mkdir -p $(@D) && touch $@
