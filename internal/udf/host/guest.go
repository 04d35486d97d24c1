package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/abi"
)

// ModuleFile is the name of a module in its directory. Its compiled code is kept beside it.
const ModuleFile = "module.wasm"

const (
	pageSize = 1 << 16
	maxPages = 1<<16 - 1
)

// guest is the instance of one module in a child.
type guest struct {
	memory       api.Memory
	buffer, work api.Function
	heap         heap
	stderr       lastWords
	stack        [4]uint64
}

// load gives the module clocks and random numbers, and no directory, socket, argument or environment.
func (g *guest) load(dir string, memory int64) error {
	binary, err := os.ReadFile(filepath.Join(dir, ModuleFile))
	if err != nil {
		return err
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return err
	}
	g.heap.limit = uint64(min(memory/pageSize, maxPages)) * pageSize
	ctx := experimental.WithCompilationWorkers(experimental.WithMemoryAllocator(context.Background(), &g.heap), runtime.GOMAXPROCS(0))
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache).WithDebugInfoEnabled(false))
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, engine); err != nil {
		return err
	}
	compiled, err := engine.CompileModule(ctx, binary)
	if err != nil {
		return fmt.Errorf("the module is not valid: %w", err)
	}
	if err := g.check(compiled); err != nil {
		return err
	}
	module, err := engine.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithStderr(&g.stderr).WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
	if err != nil {
		return fmt.Errorf("the module did not start: %w", err)
	}
	g.memory, g.buffer, g.work = module.Memory(), module.ExportedFunction(abi.BufferExport), module.ExportedFunction(abi.CallExport)
	if compiledHere() {
		debug.FreeOSMemory()
	}
	return nil
}

// compiledHere reports whether the heap has grown as only compiling makes it.
func compiledHere() bool {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapSys > 64<<20
}

func (g *guest) check(compiled wazero.CompiledModule) error {
	const i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	exports := func(name string, result api.ValueType, params ...api.ValueType) bool {
		f := compiled.ExportedFunctions()[name]
		return f != nil && slices.Equal(f.ParamTypes(), params) && slices.Equal(f.ResultTypes(), []api.ValueType{result})
	}
	memory := compiled.ExportedMemories()["memory"]
	if memory == nil || !exports(abi.BufferExport, i32, i32) || !exports(abi.CallExport, i64, i32, i32, i32, i32) {
		return fmt.Errorf("the module does not export memory, %s(i32) i32 and %s(i32, i32, i32, i32) i64; in Go, import pkg/udf", abi.BufferExport, abi.CallExport)
	}
	if uint64(memory.Min())*pageSize > g.heap.limit {
		g.heap.refused = true
		return errors.New("the module did not start")
	}
	return g.heap.reserve()
}

// call returns a view of the guest's memory.
func (g *guest) call(c Call, body []byte) ([]byte, error) {
	ctx := context.Background()
	g.stderr.reset()
	g.heap.refused = false
	if len(body) > 0 {
		g.stack[0] = uint64(len(body))
		if err := g.buffer.CallWithStack(ctx, g.stack[:]); err != nil {
			return nil, err
		}
		if !g.memory.Write(uint32(g.stack[0]), body) {
			return nil, errors.New("its buffer lies outside its memory")
		}
	}
	g.stack = [4]uint64{uint64(c.Op), uint64(c.Function), uint64(c.Limit), uint64(len(body))}
	if err := g.work.CallWithStack(ctx, g.stack[:]); err != nil {
		return nil, err
	}
	reply, ok := g.memory.Read(uint32(g.stack[0]>>32), uint32(g.stack[0]))
	switch {
	case !ok:
		return nil, errors.New("its reply lies outside its memory")
	case len(reply) > abi.MaxMessage:
		return nil, fmt.Errorf("its reply for one batch is larger than %d MiB; lower execution.batch-size", abi.MaxMessage>>20)
	}
	return reply, nil
}

// explain words a failure for the user.
func (g *guest) explain(err error, memory int64) string {
	if g.heap.refused {
		return fmt.Sprintf("out of memory: it needs more than the %d MiB of %s", memory>>20, config.LoaderMemory.Name())
	}
	text, _, _ := strings.Cut(err.Error(), "\nwasm stack trace")
	if words := g.stderr.String(); words != "" {
		return text + ": " + words
	}
	return text
}

// lastWords keeps the start of what is written to standard error, from the report of a crash if there is one.
type lastWords struct{ text []byte }

func (w *lastWords) reset() { w.text = w.text[:0] }

func (w *lastWords) Write(p []byte) (int, error) {
	if bytes.HasPrefix(p, []byte("panic: ")) || bytes.HasPrefix(p, []byte("fatal error: ")) {
		w.reset()
	}
	w.text = append(w.text, p[:min(len(p), 1<<10-len(w.text))]...)
	return len(p), nil
}

// String leaves out the stack traces, which follow an empty line.
func (w *lastWords) String() string {
	text, _, _ := strings.Cut(strings.TrimSpace(string(w.text)), "\n\n")
	return text
}
