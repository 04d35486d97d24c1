// Package build makes a bundle from a Go package or from a WebAssembly module.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/host"
)

// describeTimeout covers compiling the largest module, and ends one whose initialisation loops.
const describeTimeout = 2 * time.Minute

// Compile runs the Go toolchain on a main package and returns the module. The same source and toolchain give the
// same bytes, wherever and whenever they are built.
func Compile(ctx context.Context, pkg string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "flott-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, host.ModuleFile)
	command := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", output)
	if info, err := os.Stat(pkg); err == nil && info.IsDir() {
		// The directory may belong to another module than the working directory does.
		command.Dir, pkg = pkg, "."
	}
	command.Args = append(command.Args, "--", pkg)
	command.Env = append(command.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	log, err := command.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("building a bundle needs the Go toolchain: %w", err)
	case err != nil:
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("go build: %v\n%s", err, bytes.TrimSpace(log))))
	}
	return os.ReadFile(output)
}

// Pack asks a module for its manifest, in the sandbox and with so many bytes of memory, and returns their archive.
func Pack(ctx context.Context, module []byte, memory int64) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, describeTimeout, fmt.Errorf("the module did not describe itself within %s", describeTimeout))
	defer cancel()
	dir, err := os.MkdirTemp("", "flott-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, host.ModuleFile), module, 0o600); err != nil {
		return nil, err
	}
	process, err := host.Start([]string{dir}, memory)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	if err := process.Load(ctx, 0); err != nil {
		return nil, err
	}
	text, _, err := process.Call(ctx, host.Call{Op: abi.OpDescribe}, make([]byte, host.RequestHeaderSize))
	if err != nil {
		return nil, fmt.Errorf("asking the module for its manifest: %w", err)
	}
	manifest, err := bundle.ParseManifest(text)
	if err != nil {
		return nil, err
	}
	return bundle.Pack(manifest, module)
}
