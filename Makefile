export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always 2>/dev/null || echo devel)
BUILD = go build -buildvcs=false -ldflags '-s -X github.com/flottdb/flott/internal/program.Version=$(VERSION)' -o bin/
CONCURRENT = bundle/blob bundle/sharing cache client exchange ha jobmanager joinfilter memory minicluster operator/join operator/pipeline procs storage store taskmanager wire

.PHONY: build run test race bench lint generate tools clean

# Write bin/jobmanager, bin/taskmanager and bin/client.
build:
	$(BUILD) ./cmd/jobmanager ./cmd/taskmanager ./cmd/client

# Start a cluster on this machine with sample data, and open a SQL prompt.
run:
	$(BUILD) ./cmd/...
	@bin/demo

test:
	go test ./...
	go -C bench test ./...

# The race detector needs a C compiler.
race:
	CGO_ENABLED=1 go test -race -tags invariants $(CONCURRENT:%=./internal/%/...)

# Measure a small query, and then TPC-H beside DuckDB, which needs a C++ compiler. See docs/performance.md.
bench: build
	go -C bench run -buildvcs=false . latency
	go -C bench run -buildvcs=false . tpch

# bench/duckdb uses cgo, so it is linted only where there is a C++ compiler.
lint: tools
	go vet -tags browser ./...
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
	rm -rf bin
