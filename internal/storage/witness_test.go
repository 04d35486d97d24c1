package storage

import (
	"context"
	"path/filepath"
	"testing"
)

func TestWitnessVouchesOnlyForWhatItCouldCheck(t *testing.T) {
	settled := File{Path: "f", Settled: true}
	note := func(ctx context.Context, files ...File) {
		noteListing(ctx, "f", &Contents{Listing: Listing{Files: files}})
	}
	missing := filepath.Join(t.TempDir(), "missing")
	for name, work := range map[string]func(context.Context){
		"a fresh file":  func(ctx context.Context) { note(ctx, File{Path: "f"}) },
		"a change":      func(ctx context.Context) { note(ctx, settled); note(ctx) },
		"a failed list": func(ctx context.Context) { _, _ = List(ctx, missing) },
		"a failed open": func(ctx context.Context) { _, _ = Open(ctx, File{Path: missing}) },
	} {
		ctx, w := Watch(t.Context())
		if !w.Holds(t.Context()) {
			t.Fatal("work that listed nothing does not hold")
		}
		if work(ctx); w.Sure() || w.Holds(t.Context()) {
			t.Errorf("vouched for %s", name)
		}
	}
}
