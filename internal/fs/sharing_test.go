package fs

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestCallersShareOnlyAListingThatBeganAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, proceed := sharingKey{location: t.TempDir()}, make(chan error)
		var begun atomic.Int64
		list := func() (Contents, error) {
			files := make([]File, ManyFiles)
			files[0].Size = begun.Add(1)
			return Contents{Listing: Listing{Files: files}}, <-proceed
		}
		var callers sync.WaitGroup
		var got [4]atomic.Int64
		call := func() {
			if contents, err := shareListing(t.Context(), key, list); err == nil {
				got[contents.Files[0].Size].Add(1)
			}
		}
		callers.Go(call)
		synctest.Wait()
		for range 10 {
			callers.Go(call)
		}
		synctest.Wait()
		proceed <- nil
		proceed <- errors.New("the second caller has left")
		proceed <- nil
		callers.Wait()
		if got[1].Load() != 1 || got[3].Load() != 9 || len(sharing) != 0 {
			t.Errorf("the first listing served %d callers and the third %d, and %d are left", got[1].Load(), got[3].Load(), len(sharing))
		}
	})
}
