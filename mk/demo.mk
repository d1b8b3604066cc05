.PHONY: demo
demo:
	@$(DEPS_TOOL) install build
	@$(MAKE) $(PARALLEL) all
	@demo/run.sh $(BUILD)/percept
