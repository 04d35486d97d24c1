package memory

import (
	"errors"
	"strings"
	"testing"
)

const mib = 1 << 20

func TestPinFailsAloneAndNamesTheHolder(t *testing.T) {
	budget := NewBudget(100 * mib)
	first, second := budget.NewAccount().Reserve("the first"), budget.NewAccount().Reserve("the second")
	if err := first.Pin(70 * mib); err != nil {
		t.Fatal(err)
	}
	var exhausted *ExhaustedError
	if err := second.Pin(40 * mib); !errors.As(err, &exhausted) || !strings.Contains(err.Error(), "the second needs 40 MiB") {
		t.Fatalf("got %v", err)
	}
	first.Release()
	if err := second.Pin(40 * mib); err != nil || budget.Used() != 40*mib {
		t.Errorf("after a release: %v, with %d used", err, budget.Used())
	}
}

func TestLargeHolderMakesRoomForASmallOne(t *testing.T) {
	account := NewBudget(100 * mib).NewAccount()
	large, small := account.Reserve("large"), account.Reserve("small")
	if !large.Hold(70 * mib) {
		t.Fatal("a lone holder was refused")
	}
	if !small.Hold(10 * mib) {
		t.Error("a holder within its share was refused")
	}
	if large.Hold(70 * mib) {
		t.Error("the large holder was not asked to spill")
	}
	large.Release()
	small.Release()
	if account.Used() != 0 || account.Peak() != 80*mib {
		t.Errorf("used %d, peak %d", account.Used(), account.Peak())
	}
}

func TestThresholdMakesHoldersSpillInAnEmptyBudget(t *testing.T) {
	account := NewBudget(100 * mib).NewAccount()
	account.SpillAbove(1000)
	r := account.Reserve("the sort")
	if !r.Hold(1000) || !r.HoldLasting(1000) || r.Hold(1001) || r.HoldLasting(1001) || r.Share() != 1000 {
		t.Error("the threshold is not the bound")
	}
	if err := r.Pin(mib); err != nil {
		t.Error(err)
	}
}
