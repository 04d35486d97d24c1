package host

import (
	"fmt"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// heap is a guest's linear memory. It is mapped at its limit from the start, so growing copies nothing,
// and only pages that the guest touches are resident. It lasts as long as the child.
type heap struct {
	limit  uint64
	mapped []byte
	// refused says that the guest asked for more than the limit.
	refused bool
}

func (h *heap) reserve() (err error) {
	h.mapped, err = syscall.Mmap(-1, 0, int(h.limit), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return fmt.Errorf("reserving memory: %w", err)
	}
	return nil
}

func (h *heap) Allocate(_, _ uint64) experimental.LinearMemory { return h }

func (h *heap) Reallocate(size uint64) []byte {
	if size > h.limit {
		h.refused = true
		return nil
	}
	return h.mapped[:size]
}

func (h *heap) Free() {}
