package gateway

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func TestPagesAreKeptOnlyWhileThereIsRoom(t *testing.T) {
	s := &session{gateway: &Gateway{cfg: config.Default()}}
	for others, wantAgain := range map[int64]string{0: "cell", maxKeptBytes: "was fetched, and not kept"} {
		var kept atomic.Int64
		kept.Store(others)
		p := newPages(s.textResult([]string{"c"}, []string{"cell"}), nil, &kept)
		for _, want := range []string{"cell", wantAgain} {
			if page, _, err := p.fetch(t.Context(), 0, formatJSON, func(int) string { return "" }); !strings.Contains(fmt.Sprint(string(page), err), want) {
				t.Errorf("got %s, %v; want %s", page, err, want)
			}
		}
		if p.close(); kept.Load() != others {
			t.Errorf("%d bytes still count", kept.Load()-others)
		}
	}
}
