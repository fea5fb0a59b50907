PREFIX    ?= $(HOME)/.local
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# One set of flags everywhere, so that building, testing and linting share compiled packages.
export GOFLAGS += -trimpath
export PATH    := $(PATH):$(CURDIR)/.tools/mongodb/bin:$(CURDIR)/.tools/golangci-lint/bin
# A cache that checkouts share gives one the findings of another, under paths that match no exclusion.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

# The compiler optimises what this profile shows to be hot. That takes a minute, which a first try or a test is spared.
PGO    = cmd/dompet/cpu.pgo
run run-mongodb test-go test-web test-clients chaos: PGO = off
BUILD  = go build -pgo=$(PGO) -ldflags '-s -w -X main.version=$(VERSION)'
# The race detector needs a C compiler.
RACE   = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# Put before a command, this runs it beside a throwaway MongoDB, or says that there is none.
WITH_MONGODB = $$(scripts/need mongod mongodb && echo go run ./internal/mongotest/with)

NPM          := $(shell command -v npm)
CHROMIUM     ?= $(shell command -v chromium)
NODE_MODULES := web/node_modules/.package-lock.json
CONSOLE      := web/static/build/index.html

# Says what was left out, which only CI treats as a failure.
skip = echo 'SKIPPED: $(1).'; test "$$CI" != true

.PHONY: help run run-mongodb build web test test-go test-web test-clients test-packages generate lint lint-go lint-web bench profile chaos install dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: build ## Serve demo wallets from SQLite
	bin/dompet serve --dev

run-mongodb: build ## Serve demo wallets from a throwaway MongoDB replica set
	@scripts/need mongod mongodb
	go run ./internal/mongotest/with -store dompet bin/dompet serve --dev

build: web ## Build bin/dompet, with the console if npm is there
	$(BUILD) -o bin/dompet ./cmd/dompet

web: $(if $(NPM),$(CONSOLE))
	@$(if $(NPM),,echo 'Building without the console, because there is no npm.')

$(CONSOLE): $(NODE_MODULES) $(wildcard web/*.html web/*.ts) $(shell find web/src)
	cd web && npm run --silent build -- --logLevel warn

$(NODE_MODULES): web/package-lock.json
	cd web && npm ci

test: test-go test-clients test-web ## Run every test

test-web: build ## Drive the console in Chromium
	@$(if $(and $(NPM),$(CHROMIUM)),cd web && npm test,$(call skip,the console tests need npm and chromium))

# Tests wait a lot, so four packages run at once. `make lint` vets.
test-go: build ## Run the Go tests on both engines; ARGS='-run Hold ./graph' narrows them
	@DOMPET_TEST_BINARY='$(CURDIR)/bin/dompet' $(WITH_MONGODB) go test $(RACE) -vet=off -p 4 -count=1 $(or $(ARGS),./...)
	@command -v mongod >/dev/null || { $(call skip,the tests on MongoDB need mongod); }

test-clients: build $(if $(NPM),clients/node_modules/.package-lock.json) ## Run Apollo, urql, Relay and the stream clients against bin/dompet
	@$(if $(NPM),cd clients && npm --silent test,$(call skip,the GraphQL client tests need npm))

clients/node_modules/.package-lock.json: clients/package-lock.json
	cd clients && npm ci

test-packages: ## Install and pack the last commit from a fresh clone, and try both binaries
	go test -tags packaging -count=1 ./internal/packaging

generate: $(NODE_MODULES) ## Regenerate code from the GraphQL schema
	GOGC=400 go tool gqlgen generate
	cd web && npm run --silent generate

lint: lint-go lint-web ## Run every linter

lint-web: $(NODE_MODULES)
	cd web && npm run --silent typecheck && npm run --silent lint

lint-go:
	@scripts/need golangci-lint golangci-lint
	GOGC=400 golangci-lint run ./...

bench: build ## Measure bin/dompet on both engines; ARGS=-h lists the choices
	@scripts/need mongod mongodb || true
	DOMPET_TEST_BINARY='$(CURDIR)/bin/dompet' go run ./bench $(ARGS)

profile: ## Record the CPU profile that guides the build
	$(MAKE) bench PGO=off ARGS='uniform hot single read bulk webhooks -d 5s --profile cmd/dompet/cpu.pgo'

chaos: build ## Break gateways and databases under load, for about six minutes; ARGS='-run /sqlite -seed 7' narrows it
	@scripts/need mongod mongodb
	DOMPET_TEST_BINARY='$(CURDIR)/bin/dompet' go test ./chaos -count=1 -v -parallel 3 -timeout 1h -long $(ARGS)

install: build ## Install dompet in PREFIX/bin (default ~/.local/bin)
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/dompet '$(DESTDIR)$(PREFIX)/bin/dompet'

dist: web ## Build static archives and their checksums in dist/
	scripts/dist '$(VERSION)' '$(PLATFORMS)' $(BUILD)
