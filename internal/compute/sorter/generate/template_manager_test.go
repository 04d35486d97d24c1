package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/flottdb/flott/internal/compute/sorter/model"
)

func TestKernelsAreCurrent(t *testing.T) {
	want, err := NewTemplateManager().GeneratedCode(model.All())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../kernel/kernels.gen.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the kernels differ from the template's; run go generate ./internal/compute/sorter/... (%v)", err)
	}
}
