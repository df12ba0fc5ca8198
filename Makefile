BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json
BUILT := dist/.built
PAGE := dist/policy-bounds.html
# Folders are listed too, so that deleting a file also rebuilds.
SOURCES := $(shell find src pipelines scripts bench/.) tsconfig.json

.PHONY: build app figures test test-package compile-tests bench coverage lint typecheck format clean

build: $(PAGE)

app: $(PAGE)

figures: $(BUILT)
	node dist/src/cli/main.js run paper

test: compile-tests
	$(BIN)/ava

# Installs the package outside the checkout, so it needs the npm registry.
test-package: compile-tests
	$(BIN)/ava dist/test/package/installed.js

compile-tests: $(PAGE)
	rm -rf dist/test
	$(BIN)/tsc -p test

bench: $(PAGE)
	node dist/bench/main.js

coverage: $(BUILT)
	node dist/bench/coverage/main.js

lint: $(INSTALLED)
	$(BIN)/oxlint --type-aware --deny-warnings
	$(BIN)/prettier --check --log-level warn .

typecheck: $(INSTALLED)
	$(BIN)/tsc --noEmit

format: $(INSTALLED)
	$(BIN)/prettier --write --log-level warn .

clean:
	rm -rf dist artifacts/cache

$(INSTALLED): package-lock.json
	npm ci --ignore-scripts
	touch $@

$(BUILT): $(INSTALLED) $(SOURCES)
	rm -rf dist
	$(BIN)/tsc
	node scripts/bundle-command.js
	chmod +x dist/src/cli/main.js
	touch $@

$(PAGE): $(BUILT) $(wildcard examples/*/simulate.mjs)
	node scripts/bundle-app.js
