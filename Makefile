export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always 2>/dev/null || echo devel)
BUILD = go build -buildvcs=false -ldflags '-s -X github.com/flottdb/flott/internal/launch/program.Version=$(VERSION)'
PROGRAMS = ./cmd/jobmanager ./cmd/taskmanager ./cmd/client
CONCURRENT = base/auth base/cache base/procs base/reload client cluster compute/sorter data/memory data/wire exec/exchange exec/join exec/joinfilter \
	exec/pipeline exec/scan frontend fs launch sql udf/blob udf/loader udf/sharing

PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST = dist
DIST_FLAGS = -trimpath

.PHONY: build run dist test race chaos bench lint generate tools clean

# Write bin/jobmanager, bin/taskmanager and bin/client.
build:
	$(BUILD) -o bin/ $(PROGRAMS)

# Start a cluster on this machine with sample data, and open a SQL prompt.
run:
	$(BUILD) -o bin/ ./cmd/...
	@bin/demo

# Write an archive for each of PLATFORMS into DIST, and their checksums. Of other files it takes only those that git tracks.
dist:
	@set -e; mkdir -p '$(DIST)'; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	git ls-files README.md CHANGELOG.md 'LICENSE*' deploy docs examples >"$$stage/files"; \
	for platform in $(PLATFORMS); do \
		name=flott-$(VERSION)-$$platform; echo "$(DIST)/$$name.tar.gz"; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) $(DIST_FLAGS) -o "$$stage/$$name/bin/" $(PROGRAMS); \
		tar -cf "$$stage/files.tar" -T "$$stage/files"; tar -xf "$$stage/files.tar" -C "$$stage/$$name"; \
		chmod -R a+rX,go-w "$$stage/$$name"; \
		tar -czf "$(DIST)/$$name.tar.gz" --numeric-owner --owner=0 --group=0 -C "$$stage" "$$name"; \
	done
	cd '$(DIST)' && $$(command -v sha256sum || echo shasum -a 256) $(PLATFORMS:%=flott-$(VERSION)-%.tar.gz) >flott-$(VERSION).sha256

test:
	go test ./...
	go -C bench test ./...

# The race detector needs a C compiler. With -short, property tests try fewer cases.
race:
	CGO_ENABLED=1 go test -race -short -tags invariants $(CONCURRENT:%=./internal/%/...)

# Run mixed queries while daemons are killed and frozen, on Linux. A SEED of 0 picks one.
chaos: SEED ?= 0
chaos: DURATION ?= 10m
chaos:
	go test -tags chaos -count=1 -timeout 0 -v ./test/chaos -seed $(SEED) -duration $(DURATION)

# Measure a small query, and then TPC-H beside DuckDB, which needs a C++ compiler. See docs/performance.md.
bench: build
	go -C bench run -buildvcs=false . latency
	go -C bench run -buildvcs=false . tpch

# bench/duckdb uses cgo, so it is linted only where there is a C++ compiler.
lint: tools
	go vet -tags chaos,netns,deploy,browser ./...
	go -C bench vet ./...
	.tools/bin/golangci-lint run
	cd bench && ../.tools/bin/golangci-lint run
	if command -v $$(go env CXX) >/dev/null; then cd bench/duckdb && CGO_ENABLED=1 ../../.tools/bin/golangci-lint run; fi

generate: tools
	.tools/bin/buf generate
	go generate ./...
	go mod tidy
	go -C bench mod tidy

tools:
	@.ci/install-tools

clean:
	rm -rf bin dist
