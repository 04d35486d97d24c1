package memory

// Reservation is the memory of one holder. It is not safe for concurrent use.
type Reservation struct {
	account           *Account
	name              string
	pinned, spillable int64
}

// Pin sets the holder's pinned bytes. On an error they stay as they were.
func (r *Reservation) Pin(bytes int64) error {
	delta, budget := bytes-r.pinned, r.account.budget
	if delta == 0 {
		return nil
	}
	evictions, ok := budget.pin(r.account, delta)
	for _, evict := range evictions {
		evict()
	}
	if !ok {
		return &ExhaustedError{Holder: r.name, Need: bytes, Budget: budget.limit}
	}
	r.pinned = bytes
	r.account.add(delta)
	return nil
}

// Hold sets the holder's spillable bytes, and reports whether it may keep them. If not, it must spill and call Hold again
// with what is left. Call it for every batch, grown or not: that is how a large holder learns that others need room.
func (r *Reservation) Hold(bytes int64) bool {
	account, budget, delta := r.account, r.account.budget, bytes-r.spillable
	switch {
	case r.spillable == 0 && bytes > 0 && account.holders.Add(1) == 1:
		budget.sharers.Add(1)
	case r.spillable > 0 && bytes == 0 && account.holders.Add(-1) == 0:
		budget.sharers.Add(-1)
	}
	total, ofJob := budget.spillable.Add(delta), account.spillable.Add(delta)
	account.add(delta)
	r.spillable = bytes
	return bytes <= account.threshold && (total <= budget.spillableLimit() || ofJob <= account.share() || bytes <= r.Share())
}

// HoldLasting is Hold for memory that the holder can decline to take but cannot give back early, such as a join's table.
// It grants less, so that several such holders leave room for those that come later.
func (r *Reservation) HoldLasting(bytes int64) bool {
	r.Hold(bytes)
	budget := r.account.budget
	limit := budget.spillableLimit()
	return budget.spillable.Load() <= limit && bytes <= min(limit/2, r.account.threshold) || bytes <= r.Share()/4
}

// Share returns the spillable bytes that the holder can count on while the other holders stay.
func (r *Reservation) Share() int64 {
	holders := r.account.holders.Load()
	if r.spillable == 0 {
		holders++
	}
	return min(r.account.share()/max(holders, 1), r.account.threshold)
}

// Limit returns the size of the whole budget.
func (r *Reservation) Limit() int64 { return r.account.budget.limit }

// Release gives everything back.
func (r *Reservation) Release() {
	r.Hold(0)
	_ = r.Pin(0) // shrinking cannot fail
}
