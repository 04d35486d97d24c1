// Package bundletest builds bundles for tests, once in each test binary.
package bundletest

import (
	"context"
	"sync"
	"testing"

	"github.com/flottdb/flott/internal/udf/build"
)

// Example returns the archive of examples/udf. The caller must not change it.
func Example(t testing.TB) []byte { return must(t, example) }

// Faulty returns the archive of testdata/faulty, whose functions fail in every way and cover every type.
// The caller must not change it.
func Faulty(t testing.TB) []byte { return must(t, faulty) }

var (
	example = once("github.com/flottdb/flott/examples/udf")
	faulty  = once("github.com/flottdb/flott/internal/udf/bundletest/testdata/faulty")
)

func once(pkg string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		module, err := build.Compile(context.Background(), pkg)
		if err != nil {
			return nil, err
		}
		return build.Pack(context.Background(), module, 256<<20)
	})
}

func must(t testing.TB, get func() ([]byte, error)) []byte {
	t.Helper()
	archive, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return archive
}
