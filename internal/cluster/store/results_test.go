package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"testing/synctest"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
)

type undeletable struct {
	Directory
	attempts int
}

func (u *undeletable) Remove(context.Context, string) error {
	u.attempts++
	return os.ErrPermission
}

func TestRefusedEvictionIsToldOnceAndNotLoopedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keyspace, told := &undeletable{Directory: Directory{fs.Local(), t.TempDir()}}, 0
		results, err := ResultsOn(t.Context(), keyspace, config.Default())
		if err != nil {
			t.Fatal(err)
		}
		const puts = 6
		for i := range puts {
			// Each outcome replaces the one before.
			if err := results.Put(t.Context(), &pb.JobResult{JobId: "a", Name: fmt.Sprint(i)}); errors.Is(err, ErrNotEvicted) {
				told++
			} else if err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
		}
		if told != 1 || keyspace.attempts > puts {
			t.Errorf("told %d times of %d attempts", told, keyspace.attempts)
		}
	})
}
