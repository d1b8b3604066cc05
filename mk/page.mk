# The page's linters, and the tests that run in a browser. They need Node.js; building percept does not.
LINT_MORE += lint-page
NODE_TOOLS := node_modules/.package-lock.json

$(NODE_TOOLS): package.json package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts --loglevel error

.PHONY: lint-page test-browser
lint-page: $(NODE_TOOLS)
	node_modules/.bin/eslint analyzer/html tests/browser tests/real eslint.config.js
	node_modules/.bin/tsc -p analyzer/html/page/tsconfig.json

test-browser:
	@$(DEPS_TOOL) install build browser
	@$(MAKE) $(PARALLEL) test-programs $(NODE_TOOLS)
	BUILD=$(abspath $(BUILD)) node --test tests/browser/page.test.js tests/browser/speedscope.test.js
