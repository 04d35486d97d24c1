package govalue

import (
	"testing"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

func TestYearsOutsideTheRangeOfSQL(t *testing.T) {
	for _, year := range []int{-4400, 0, 1, 9999, 12000} {
		want := time.Date(year, 2, 28, 1, 2, 3, 4000, time.UTC)
		got, err := FromText(lexical.AppendTimestamp(nil, want.UnixMicro()), types.Of(types.Timestamp), nil)
		if err != nil || !want.Equal(got.(time.Time)) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}
