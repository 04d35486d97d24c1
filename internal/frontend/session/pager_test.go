package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/sql"
)

func TestPagesAreKeptOnlyWhileThereIsRoom(t *testing.T) {
	encode := func(rows []byte, _ *vector.Batch) []byte { return append(rows, "cell"...) }
	for room, wantAgain := range map[int]string{4: "cell", 3: "was fetched, and not kept"} {
		store := NewPageStore(room, room, time.Hour)
		p := NewPager(&Result{Outcome: sql.Outcome{Rows: &vector.Batch{Len: 1}}}, store, "p")
		for _, want := range []string{"cell", wantAgain} {
			if page, err := p.Fetch(t.Context(), 0, encode); !strings.Contains(fmt.Sprint(string(page.Rows), err), want) {
				t.Errorf("got %s, %v; want %s", page.Rows, err, want)
			}
		}
		if p.Close(); store.room != room || len(store.results) != 0 {
			t.Errorf("%d bytes still count", room-store.room)
		}
	}
}
