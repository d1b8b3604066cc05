# The page's linters, and the tests that run in a browser. They need Node.js; building percept does not.
LINT_MORE += lint-page
PAGE_TESTS := tests/browser/page.test.js tests/browser/ranges.test.js
NODE_TOOLS := node_modules/.package-lock.json

$(NODE_TOOLS): package.json package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts --loglevel error

.PHONY: lint-page test-browser
lint-page: $(NODE_TOOLS)
	node_modules/.bin/eslint analyzer/html tests/browser tests/real eslint.config.js
	node_modules/.bin/tsc -p analyzer/html/page/tsconfig.json
	@# tsort fails if modules import each other in a circle.
	cd analyzer/html && grep -rHo 'from "page/[^"]*' page | sed 's/:from "/ /' | tsort >/dev/null

test-browser:
	@$(DEPS_TOOL) install build browser
	@$(MAKE) $(PARALLEL) test-programs $(NODE_TOOLS)
	BUILD=$(abspath $(BUILD)) node --test $(PAGE_TESTS) tests/browser/speedscope.test.js tests/browser/live.test.js
	BUILD=$(abspath $(BUILD)) BROWSER=firefox node --test $(PAGE_TESTS)
