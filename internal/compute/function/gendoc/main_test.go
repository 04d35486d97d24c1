package main

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestManualIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(page), string(manual())); diff != "" {
		t.Errorf("run go generate ./internal/compute/function:\n%s", diff)
	}
}
