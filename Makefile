export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always 2>/dev/null || echo devel)
BUILD = go build -buildvcs=false -ldflags '-s -X github.com/flottdb/flott/internal/program.Version=$(VERSION)' -o bin/
CONCURRENT = client exchange jobmanager memory minicluster operator/pipeline taskmanager wire

.PHONY: build run test race lint generate tools clean

# Write bin/jobmanager, bin/taskmanager and bin/client.
build:
	$(BUILD) ./cmd/jobmanager ./cmd/taskmanager ./cmd/client

# Start a cluster on this machine with sample data, and open a SQL prompt.
run:
	$(BUILD) ./cmd/...
	@bin/demo

test:
	go test ./...

# The race detector needs a C compiler.
race:
	CGO_ENABLED=1 go test -race -tags invariants $(CONCURRENT:%=./internal/%/...)

lint: tools
	go vet ./...
	.tools/bin/golangci-lint run

generate: tools
	.tools/bin/buf generate
	go generate ./...
	go mod tidy

tools:
	@.ci/install-tools

clean:
	rm -rf bin
