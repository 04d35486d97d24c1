package fs

import (
	"context"
	"path/filepath"
	"testing"
)

func listFiles(ctx context.Context, s *System, location string) ([]File, error) {
	contents, err := s.List(ctx, location)
	return contents.Files, err
}

func TestSnapshotListsOnce(t *testing.T) {
	directory, snapshot := t.TempDir(), Local().Snapshot()
	for id := range 2 {
		commitWrite(t, directory, id, "a", nil)
		if files, err := listFiles(t.Context(), snapshot, directory); err != nil || len(files) != 3 {
			t.Errorf("%d files, %v", len(files), err)
		}
	}
	if files, err := listFiles(t.Context(), snapshot.Live(), directory); err != nil || len(files) != 6 {
		t.Errorf("%d files now, %v", len(files), err)
	}
}

func TestListingsHoldOnlyIfAChangeWouldShow(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for name, work := range map[string]func(*System){
		"a fresh file":  func(s *System) { s.listed.put("f", nil, Contents{Listing: Listing{Files: []File{{Path: "f"}}}}) },
		"a failed list": func(s *System) { _, _ = s.List(t.Context(), missing) },
		"a failed open": func(s *System) { _, _ = s.Open(t.Context(), File{Path: missing}) },
	} {
		s := Local().Snapshot()
		if listings, sure := s.Listings(); !sure || !listings.HoldIn(t.Context(), Local()) {
			t.Fatal("work that listed nothing does not hold")
		}
		work(s)
		if _, sure := s.Listings(); sure {
			t.Errorf("sure after %s", name)
		}
	}
}
