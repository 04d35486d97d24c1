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

func TestAGrantIsSetAsideUntilItProvesUnused(t *testing.T) {
	budget := NewBudget(100 * mib)
	modest, greedy := budget.Admit(20*mib, nil), budget.Admit(0, nil).Reserve("the list")
	if greedy.Pin(81*mib) == nil {
		t.Fatal("a job took another's grant")
	}
	scan := modest.Reserve("the scan")
	if err := errors.Join(greedy.Pin(80*mib), scan.Pin(20*mib), scan.Pin(5*mib)); err != nil {
		t.Fatal(err)
	}
	if first, second := modest.Review(), modest.Review(); first != 20*mib || second >= first || second < 15*mib {
		t.Errorf("the need went from %d to %d", first, second)
	}
	for range 20 {
		modest.Review()
	}
	if need, err := modest.Review(), greedy.Pin(95*mib); need != 5*mib || err != nil {
		t.Errorf("in the end the need is %d, and the rest gives %v", need, err)
	}
}

func TestTheJobFurthestOverItsGrantFailsWhoeverAsks(t *testing.T) {
	budget, failures := NewBudget(100*mib), map[string]error{}
	admit := func(name string) *Reservation {
		return budget.Admit(10*mib, func(err error) { failures[name] = err }).Reserve(name)
	}
	greedy, middling := admit("greedy"), admit("middling")
	if err := errors.Join(greedy.Pin(65*mib), middling.Pin(30*mib)); err != nil {
		t.Fatal(err)
	}
	late := admit("late")
	if err := late.Pin(5 * mib); err != nil || len(failures) > 0 {
		t.Fatalf("while all fits: %v, %v", err, failures)
	}
	if err := errors.Join(late.Pin(15*mib), middling.Pin(40*mib)); err != nil {
		t.Fatal(err)
	}
	if err := failures["greedy"]; len(failures) != 1 || err == nil || !strings.Contains(err.Error(), "needs 65 MiB") {
		t.Errorf("evicted: %v", failures)
	}
	if greedy.Pin(66*mib) == nil || middling.Pin(90*mib) == nil || len(failures) != 1 {
		t.Errorf("an evicted job grew, or the next greediest passed the limit; evicted: %v", failures)
	}
}

func TestAJobWithManyHoldersGetsNoLargerShare(t *testing.T) {
	budget := NewBudget(100 * mib)
	wide, narrow := budget.NewAccount(), budget.NewAccount().Reserve("the sort")
	var last *Reservation
	for range 10 {
		last = wide.Reserve("the sort")
		last.Hold(6 * mib)
	}
	if !narrow.Hold(35*mib) || last.Hold(6*mib) {
		t.Error("the job within its half spills, or the one beyond it does not")
	}
}
